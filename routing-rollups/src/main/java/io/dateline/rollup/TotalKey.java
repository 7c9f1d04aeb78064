package io.dateline.rollup;

/** What one total counts. */
record TotalKey(String account, String series, Grain grain, Window window) {}
