WITH baskets AS (
  SELECT from_json(payload, 'id STRING, placed TIMESTAMP, buyer STRUCT<name: STRING, country: STRING>,
    lines ARRAY<STRUCT<sku: STRING, quantity: BIGINT, price: DECIMAL(9, 2)>>, tags MAP<STRING, STRING>', map('mode', 'FAILFAST')) AS b
  FROM message)
SELECT b.id AS basket, date(b.placed) AS day, b.buyer.country, b.tags['channel'] AS channel, position, line.sku,
  line.price * line.quantity AS amount, exists(b.lines, l -> l.quantity >= 4) AS has_bulk
FROM baskets LATERAL VIEW OUTER posexplode(b.lines) AS position, line
