/** Makes jobs belong to all instances: their record, who runs each, and the sharing of their units. */
@NullMarked
package io.dateline.internal.sync.fleet;

import org.jspecify.annotations.NullMarked;
