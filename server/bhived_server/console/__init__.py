"""The web console: pages rendered on the server, which reach the hive only through the API's handlers."""
