-- Every download repeats the reviews before it, so files are not added up.
SELECT city, listing_id, date, max(n_reviews) AS n_reviews
FROM review_entries
SEMI JOIN review_links USING (city, content)
GROUP BY city, listing_id, date
