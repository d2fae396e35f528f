package dev.stepwise.core.plan;

/**
 * Ties a step to the call that made it. One call may make several steps; those that the user would not think of as
 * steps are hidden.
 *
 * @param name the user's name for the step or, until {@link Plans#named} has run, what kind of step it is
 * @param site the caller's file and line
 */
public record Label(String name, boolean userNamed, String site, Settings tuning, boolean hidden) {

    public static Label of(String kind, String site) {
        return new Label(kind, false, site, Settings.NONE, false);
    }

    public Label named(String other) {
        return new Label(other, true, site, tuning, hidden);
    }

    public Label tuned(Settings other) {
        return new Label(name, userNamed, site, other, hidden);
    }

    /** For a step that only serves this one. */
    public Label helper() {
        return new Label(name, userNamed, site, Settings.NONE, true);
    }

    /** For a step that a rewrite adds on this one's behalf. */
    public Label part(String role) {
        return new Label(name + " / " + role, userNamed, site, Settings.NONE, false);
    }

    @Override
    public String toString() {
        return "step '" + name + "' (" + site + ")";
    }
}
