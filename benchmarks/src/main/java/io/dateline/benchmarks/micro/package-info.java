/** JMH benchmarks of the work that is done for every row. */
@NullMarked
package io.dateline.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
