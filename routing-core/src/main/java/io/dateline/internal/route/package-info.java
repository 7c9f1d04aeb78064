/** Routes as values: which phase holds for which account and row time. */
@NullMarked
package io.dateline.internal.route;

import org.jspecify.annotations.NullMarked;
