VALUES (1, -2), (3, 4)

SELECT 1 /* never closed

SELECT .5 - -qty, 1. * qty / 2, 0x1F << 2 >> 1, x'ab', 1e-3, 3 -(-qty), 'it''s é😀 -- (' AS "a "" b" FROM orders

SELECT qty end, price rows, fee AS "left", day filter, id window
FROM orders WHERE qty > 1 ORDER BY end DESC

WITH t(end, over, like, rows) AS (SELECT 1, 2, 3, 4) SELECT CASE WHEN end > 1 AND like < 2 THEN end ELSE -over END x
FROM t WHERE rows BETWEEN 1 AND 2 AND end IS NULL

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1
FROM n WHERE i < 5) SELECT i AS step FROM n;

SELECT [o].[qty] - IFNULL(`o`.`fee`, 0) AS [net fee], o.*
FROM orders [o] NATURAL
LEFT JOIN customers, blocked
WHERE o.fee NOT NULL AND o.status IS NOT DISTINCT FROM 'paid'

SELECT SUM(qty) FILTER (WHERE fee IS NULL AND qty > 1) OVER w AS s, ROW_NUMBER() OVER (w) r, COUNT() OVER () c
FROM orders
WINDOW w AS (PARTITION BY customer, region ORDER BY day COLLATE NOCASE ASC NULLS LAST, id)

SELECT SUM(qty) OVER (ORDER BY id RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING EXCLUDE TIES) a, MAX(qty, 2) b
FROM orders LIMIT 2 OFFSET 1

SELECT customer, SUM(qty) AS n, AVG(price) AS p
FROM orders GROUP BY 1, region
HAVING n > 1 AND COUNT(DISTINCT day) >= 2 ORDER BY p

SELECT o.id
FROM orders o
LEFT JOIN customers c ON (c.customer = o.customer AND (c.tier = 'gold' OR c.tier IS NULL))
LEFT JOIN targets t ON t.customer = o.customer AND t.region = o.region AND t.target > 5
WHERE o.qty > 1 AND NOT (o.fee > 1 OR o.qty < 3) GROUP BY o.id

WITH l AS (SELECT id, COUNT(*) n, MAX(units) - MIN(units) d, SUM(units + 1) * 2 s FROM lines GROUP BY id) SELECT n, d, s
FROM orders JOIN l USING (id)

SELECT DISTINCT(qty) AS a, price b
FROM orders UNION SELECT DISTINCT units, id FROM lines EXCEPT SELECT ALL 1, 2 ORDER BY 1

SELECT id
FROM orders WHERE (id, qty) IN (VALUES (1, 2)) OR customer IN blocked OR id IN () OR customer NOT IN (SELECT customer FROM blocked WHERE customer IS NOT NULL)

SELECT id
FROM orders o WHERE qty > 1 AND NOT EXISTS (SELECT * FROM lines l WHERE l.units > 1 AND o.id = l.id) AND placed_at < DATE(day, '+1 day') AND placed_at <= day || ' 23:59:59'

SELECT (1.0 * qty) / id a, 1.0 * SUM(qty) / COUNT(*) b, 100.0 * qty / id / 60.0 c, CAST(qty + 1 AS REAL) / 2 d, DATE() e, "qty" + 1 f FROM orders

SELECT DATE(SUBSTR(sent, 7) || '-' || SUBSTR(sent, 4, 2) || '-' || SUBSTR(sent, 1, 2)) d, '{}' ->> '$.a' j
FROM typed WHERE SUBSTR(login, 1, 3) <> 'qa_' AND login GLOB 'q_*' AND LOWER(TRIM(email)) = 'a' COLLATE NOCASE
