/** The actuator endpoint, health indicator and metrics. Each is present only if its library is. */
@NullMarked
package io.dateline.spring.actuate;

import org.jspecify.annotations.NullMarked;
