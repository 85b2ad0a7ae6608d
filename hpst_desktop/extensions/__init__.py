"""Finding, loading, checking and starting plugins. What a plugin itself imports is `hpst_desktop.plugin`."""
