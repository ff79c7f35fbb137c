package io.github.prioritypubsub.internal.server.diagnosis;

/**
 * What is wrong, for people and programs. The components' names are JSON fields, and must not change.
 *
 * @param problem a {@link Problem} in lower case
 * @param level ok, warning or critical
 * @param nextStep empty if there is nothing to do. Backticks mark code, so it never quotes a name or an error.
 */
public record Diagnosis(String problem, String level, String headline, String explanation, String nextStep) {}
