package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.StoredLetter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A letter in a listing.
 *
 * @param id the id that its message had. If it had none, or another letter in the listing has it too, {@code ~KEY}
 *     follows.
 * @param key the key of its {@link StoredLetter}. Identical letters after the first get a suffix such as {@code -2}.
 */
public record ListedLetter(String id, String key, DeadLetter letter) {
    private static final Pattern WITH_KEY = Pattern.compile("(?s)(?:.*~)?([0-9a-f]{16})(?:-\\d+)?");

    /** The key of the stored letter that a listed id or key stands for, if it has that form. */
    static Optional<String> storedKey(String idOrKey) {
        return Optional.of(WITH_KEY.matcher(idOrKey)).filter(Matcher::matches).map(match -> match.group(1));
    }

    /** Gives each letter an id and a key that no other in the list has. */
    static List<ListedLetter> toldApart(List<ListedLetter> letters) {
        Map<String, Integer> idCounts = new HashMap<>();
        letters.forEach(listed -> idCounts.merge(listed.id, 1, Integer::sum));
        Map<String, Integer> alike = new HashMap<>();
        List<ListedLetter> apart = new ArrayList<>();
        for (ListedLetter listed : letters) {
            int number = alike.merge(listed.key, 1, Integer::sum);
            String key = number == 1 ? listed.key : listed.key + "-" + number;
            boolean ambiguous = listed.id.isEmpty() || idCounts.getOrDefault(listed.id, 0) > 1;
            apart.add(new ListedLetter(ambiguous ? listed.id + "~" + key : listed.id, key, listed.letter));
        }
        return apart;
    }
}
