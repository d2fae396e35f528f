package dev.stepwise.core.plan;

import java.util.List;

/**
 * Ties a step to the call that made it. One call may make several steps; those that the user would not think of as
 * steps are hidden.
 *
 * @param name the user's name for the step or, until {@link Plans#named} has run, what kind of step it is
 * @param site the caller's file and line
 * @param rewrites each rule that made or changed the step, with its reason
 */
public record Label(
        String name, boolean userNamed, String site, Settings tuning, boolean hidden, List<String> rewrites) {

    public static Label of(String kind, String site) {
        return new Label(kind, false, site, Settings.NONE, false, List.of());
    }

    public Label named(String other) {
        return new Label(other, true, site, tuning, hidden, rewrites);
    }

    public Label tuned(Settings other) {
        return new Label(name, userNamed, site, other, hidden, rewrites);
    }

    /** For a step that only serves this one. */
    public Label helper() {
        return new Label(name, userNamed, site, Settings.NONE, true, List.of());
    }

    /** For a step that a rewrite adds on this one's behalf. */
    public Label part(String role) {
        return new Label(name + " / " + role, userNamed, site, Settings.NONE, false, List.of());
    }

    public Label rewritten(String how) {
        return new Label(name, userNamed, site, tuning, hidden, Plans.concat(rewrites, List.of(how)));
    }

    Label numbered(int number) {
        return new Label(name + " #" + number, userNamed, site, tuning, hidden, rewrites);
    }

    @Override
    public String toString() {
        return "step '" + name + "' (" + site + ")";
    }
}
