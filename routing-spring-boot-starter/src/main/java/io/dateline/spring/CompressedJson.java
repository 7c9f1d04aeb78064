package io.dateline.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a property of a routed entity that legacy holds as text and the target as a zstd blob.
 *
 * <p>The text of a {@code String}, or of a property that has a converter, is stored unparsed. Any other type is written
 * by Dateline's own Jackson 2 mapper, which the application's JSON settings do not affect.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CompressedJson {

    /**
     * Whether the property's class has a {@link DocumentVersion} or may come to have one. A save then reads the row
     * first, so that it cannot overwrite a newer release's document. False spares that read, and must be removed in a
     * release of its own before the class is given a version.
     */
    boolean versioned() default true;
}
