"""Tables as people save them: from bytes to pieces, a layout, cells, and the roles of columns."""
