/** Moving a table's rows through the phases while the application runs. */
@NullMarked
package io.dateline.migration;

import org.jspecify.annotations.NullMarked;
