package io.dateline.internal.bind;

/** A statement that has been bound to one version of a table, and takes the values of each execution. Thread-safe. */
public sealed interface Binder permits SelectBinder, WriteBinder {}
