/** For frameworks that sync or write the application's tables from processes of their own, as routing-spark does. */
@NullMarked
package io.dateline.spi;

import org.jspecify.annotations.NullMarked;
