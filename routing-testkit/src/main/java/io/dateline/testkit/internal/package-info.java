/** Support for Dateline's own tests. It is not part of the testkit's API. */
@NullMarked
package io.dateline.testkit.internal;

import org.jspecify.annotations.NullMarked;
