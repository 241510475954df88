"""What every feature uses: the database, access, errors, paging and storage."""
