-- The data that cost the most on all hosts together, from a view named accesses: see docs/fleet.md.
-- Cycles and nanoseconds are ranked apart. A latency counts once for each event that its sample
-- stands for, and the time of a timer sample is its period already.
WITH touched AS (
    SELECT host, data, latency, timer_ns, coalesce(period, 1) AS period,
           coalesce(data_dso, dso, '') AS dso,
           coalesce(CASE WHEN data_dso IS NULL THEN build_id ELSE data_build_id END, '') AS build_id
    FROM accesses
    WHERE data IS NOT NULL AND (latency IS NOT NULL OR timer_ns IS NOT NULL)
),
costs AS (
    SELECT host, data, dso, build_id,
           CASE WHEN timer_ns IS NULL THEN 'cycles' ELSE 'ns' END AS unit,
           coalesce(CAST(timer_ns AS DECIMAL(38, 0)),
                    CAST(latency AS DECIMAL(38, 0)) * CAST(period AS DECIMAL(38, 0))) AS cost
    FROM touched
),
totals AS (
    SELECT unit, data, min(dso) AS dso, build_id,
           sum(cost) AS cost, count(*) AS samples, count(DISTINCT host) AS hosts
    FROM costs
    GROUP BY unit, data, build_id, CASE WHEN build_id = '' THEN dso END
),
ranked AS (
    SELECT row_number() OVER (PARTITION BY unit ORDER BY cost DESC, data, dso, build_id) AS place, *
    FROM totals
)
SELECT * FROM ranked WHERE place <= 100 ORDER BY unit, place;
