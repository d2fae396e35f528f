package dev.stepwise.annotations.processor;

import javax.lang.model.element.Element;

/** Something wrong with one of the user's elements, and how to mend it. */
final class Mistake extends Exception {
    private final transient Element element;

    Mistake(Element element, String message) {
        super(message);
        this.element = element;
    }

    Element element() {
        return element;
    }
}
