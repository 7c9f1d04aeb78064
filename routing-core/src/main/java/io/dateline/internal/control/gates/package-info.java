/** What must hold before rows take a step, and the steps that follow from it. */
@NullMarked
package io.dateline.internal.control.gates;

import org.jspecify.annotations.NullMarked;
