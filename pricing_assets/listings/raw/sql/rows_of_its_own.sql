-- The rows of one file that another does not have in the same place. The last is not counted,
-- as a cut may fall inside it.
SELECT count(*)
FROM (
    SELECT * EXCLUDE (content, reason, detail) FROM listing_entries WHERE content = $part
    EXCEPT
    SELECT * EXCLUDE (content, reason, detail) FROM listing_entries WHERE content = $whole
)
WHERE source_row < (SELECT max(source_row) FROM listing_entries WHERE content = $part)
