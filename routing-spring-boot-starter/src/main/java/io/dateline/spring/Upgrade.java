package io.dateline.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a {@code static void} method of a {@link DocumentVersion} class that takes a Jackson 2 {@code ObjectNode} of one
 * version, and changes it into the next. Every version after the first has exactly one, which may be empty. It runs on
 * each read of an older document.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Upgrade {

    /** The version that the document has afterwards. */
    int to();
}
