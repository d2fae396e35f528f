WITH timed AS (
  SELECT *, timestamp_millis(millis) AS time FROM click),
gaps AS (
  SELECT *, lag(time) OVER (PARTITION BY visitor ORDER BY time) AS previous FROM timed),
numbered AS (
  SELECT *, count_if(timestampdiff(SECOND, previous, time) > 1800) OVER (PARTITION BY visitor ORDER BY time) AS session FROM gaps)
SELECT visitor, session, min(time) AS started, timestampdiff(SECOND, min(time), max(time)) AS seconds,
  count(*) AS clicks, count(DISTINCT page) AS pages, min_by(page, time) AS landing,
  max_by(campaign, time) FILTER (WHERE campaign IS NOT NULL) AS campaign
FROM numbered
GROUP BY visitor, session
