package io.dateline.spring;

import io.dateline.Split;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Routes the table of a Spring Data Cassandra repository through Dateline. A method that cannot be routed holds the
 * table's first move. Routes and the other settings of the table are under {@code dateline.tables.<table>}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface DateRouted {

    /** The primary-key property that dates a row, dotted inside a key class. */
    String time() default "";

    /** The partition-key property whose value is the account, dotted inside a key class. */
    String account() default "";

    /** How much row time each of the target's tables holds. */
    Split split() default Split.NONE;

    /** How many of the target's partitions share each logical one. */
    int buckets() default 1;
}
