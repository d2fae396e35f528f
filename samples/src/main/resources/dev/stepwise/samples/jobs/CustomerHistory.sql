WITH timed AS (
  SELECT *, to_timestamp_ntz(changed, 'dd/MM/yyyy HH:mm') AS valid_from FROM change),
filled AS (
  SELECT customer, last_value(city) IGNORE NULLS OVER w AS city, last_value(tier) IGNORE NULLS OVER w AS tier, valid_from
  FROM timed
  WINDOW w AS (PARTITION BY customer ORDER BY valid_from)),
compared AS (
  SELECT *, row_number() OVER w = 1 OR NOT (lag(city) OVER w <=> city AND lag(tier) OVER w <=> tier) AS differs
  FROM filled
  WINDOW w AS (PARTITION BY customer ORDER BY valid_from))
SELECT customer, city, tier, valid_from,
  row_number() OVER w AS version, lead(valid_from) OVER w AS valid_to, lead(valid_from) OVER w IS NULL AS is_current
FROM compared
WHERE differs
WINDOW w AS (PARTITION BY customer ORDER BY valid_from)
