/** The logical table: its columns, keys, time and account, and values in their serialized CQL form. */
@NullMarked
package io.dateline.internal.model;

import org.jspecify.annotations.NullMarked;
