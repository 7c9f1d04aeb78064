package io.dateline.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The version of a class that is the type of a {@link CompressedJson} property. Raise it, and add an {@link Upgrade},
 * with every change to the JSON, that of nested classes included. A class or document that states none is version 1.
 *
 * <p>The version and what it allows are stored in each document, since the releases that must obey them were built
 * before it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface DocumentVersion {

    int value();

    /**
     * The oldest version of the class that reads this version's documents correctly by ignoring the properties that it
     * lacks. Adding a property keeps it; renaming or removing one, or changing its meaning, raises it to this version.
     */
    int readableFrom();

    /**
     * The oldest version of the class that may change this version's documents, while the properties that it lacks stay
     * as they are. That is right only if none of those depends on one that it has. By default no older version may.
     */
    int editableFrom() default 0;
}
