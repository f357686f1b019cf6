SELECT
    listing_id, advice.latitude, advice.longitude, advice.room_type, advice.neighbourhood,
    let_type, round(advice.minimum_nights) AS usual_stay, listed.minimum_nights,
    minimum_nights_avg_ntm, listed.accommodates, listed.bedrooms, calculated_host_listings_count
FROM price_recommendations AS advice
JOIN current_listings AS listed USING (listing_id)
