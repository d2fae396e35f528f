SELECT *,
  timestamp_seconds(unix_seconds(paid) - unix_seconds(paid) % 21600) AS slot,
  count(*) OVER (PARTITION BY card ORDER BY paid RANGE INTERVAL 1 HOUR PRECEDING) AS last_hour,
  avg(amount) OVER week AS week_mean,
  stddev(amount) OVER week AS week_deviation,
  sum(CASE WHEN online THEN amount END) OVER week AS week_online,
  size(collect_set(merchant) OVER w) AS merchants,
  timestampdiff(SECOND, lag(paid) OVER w, paid) AS idle_seconds,
  amount / (SELECT avg(amount) FROM payment) AS to_mean
FROM payment
WINDOW w AS (PARTITION BY card ORDER BY paid),
  week AS (PARTITION BY card ORDER BY paid RANGE INTERVAL 7 DAYS PRECEDING)
