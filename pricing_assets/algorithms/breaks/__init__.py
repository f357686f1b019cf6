"""Finding pairs, hotels, advertisers or a whole market that suddenly stop working."""
