package io.github.prioritypubsub.internal.engine.step;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** A map that forgets its oldest entry when it is full. */
public final class RecentMap<K, V> extends LinkedHashMap<K, V> {
    private final int capacity;

    public RecentMap(int capacity) {
        this.capacity = capacity;
    }

    /** Returns the key's value, or a new one, and makes it the youngest entry. */
    public V refresh(K key, Supplier<V> create) {
        V known = remove(key);
        V value = known == null ? create.get() : known;
        put(key, value);
        return value;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > capacity;
    }
}
