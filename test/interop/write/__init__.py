"""INSERT, UPDATE, DELETE and COPY, and the transactions that publish them."""
