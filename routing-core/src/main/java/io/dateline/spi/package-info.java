/** For frameworks that run the units of a sync job in processes of their own, as routing-spark does. */
@NullMarked
package io.dateline.spi;

import org.jspecify.annotations.NullMarked;
