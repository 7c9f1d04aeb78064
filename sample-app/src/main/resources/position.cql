-- The legacy table, as it was before Dateline. Dateline creates the target's tables itself.
CREATE TABLE position (
    account text,
    vehicle text,
    recorded_at timestamp,
    latitude double,
    longitude double,
    speed int,
    telemetry text,
    PRIMARY KEY ((account, vehicle), recorded_at)
) WITH CLUSTERING ORDER BY (recorded_at DESC);
