/** Puts the parts together behind the API. */
@NullMarked
package io.dateline.internal.engine;

import org.jspecify.annotations.NullMarked;
