/** Serves the migration console: static files, whose scripts use the actuator endpoint and nothing else. */
@NullMarked
package io.dateline.spring.console;

import org.jspecify.annotations.NullMarked;
