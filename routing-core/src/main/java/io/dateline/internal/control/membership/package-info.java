/** Which instances are alive, their leases, and how far each has come with a table. */
@NullMarked
package io.dateline.internal.control.membership;

import org.jspecify.annotations.NullMarked;
