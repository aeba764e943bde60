-- The members whose loads waited longest for the cache of another core, on all hosts together, from
-- a view named accesses: see docs/fleet.md. A sample counts once for each load that it stands for.
WITH contended AS (
    SELECT host, data,
           coalesce(data_dso, dso, '') AS dso,
           coalesce(CASE WHEN data_dso IS NULL THEN build_id ELSE data_build_id END, '') AS build_id,
           CAST(coalesce(period, 1) AS DECIMAL(38, 0)) AS loads,
           CAST(coalesce(latency, 0) AS DECIMAL(38, 0)) AS latency
    FROM accesses
    WHERE data IS NOT NULL AND (hitm OR peer)
),
totals AS (
    SELECT data, min(dso) AS dso, build_id, sum(latency * loads) AS cycles, sum(loads) AS loads,
           count(*) AS samples, count(DISTINCT host) AS hosts
    FROM contended
    GROUP BY data, build_id, CASE WHEN build_id = '' THEN dso END
),
ranked AS (
    SELECT row_number() OVER (ORDER BY cycles DESC, loads DESC, data, dso, build_id) AS place, *
    FROM totals
)
SELECT * FROM ranked WHERE place <= 100 ORDER BY place;
