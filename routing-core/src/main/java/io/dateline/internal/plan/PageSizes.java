package io.dateline.internal.plan;

/** Sizes pages so that the rows in flight stay few however wide a query is, and a limit fetches little more than it. */
record PageSizes(long wanted, int storeLargest) {
    private static final int ROWS_PER_MERGE = 12_000;
    private static final int LARGEST_FIRST = 1200;
    private static final int LARGEST_UNORDERED = 1500;
    private static final int SMALLEST = 8;

    /** For one of {@code width} statements whose rows are merged. */
    Step.PageSize merged(double width) {
        int largest = Math.min(storeLargest, Math.max(SMALLEST, (int) (ROWS_PER_MERGE / width)));
        // Its share of the wanted rows plus four standard deviations, so that a second page is rare.
        double share = wanted / width;
        double first = Math.min((double) Math.min(wanted, LARGEST_FIRST), Math.ceil(share + 4 * Math.sqrt(share) + 2));
        return new Step.PageSize(Math.max(1, Math.min(largest, (int) first)), largest);
    }

    Step.PageSize unordered() {
        int largest = Math.min(storeLargest, LARGEST_UNORDERED);
        return new Step.PageSize((int) Math.max(1, Math.min(wanted, largest)), largest);
    }
}
