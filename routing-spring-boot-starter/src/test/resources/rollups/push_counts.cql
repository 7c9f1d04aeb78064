CREATE TABLE push_counts (
    account text, series text, grain text, period date,
    window_start timestamp, writer uuid,
    window_end timestamp, total bigint,
    PRIMARY KEY ((account, series, grain, period), window_start, writer));
