"""The sources of libcfuzzy, which Python never imports."""
