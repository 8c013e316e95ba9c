/* The tool takes only paging hints from this header, and Windows has none of them. */
