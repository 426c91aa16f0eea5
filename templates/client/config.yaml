# Settings for openapi-python-client. Its own templates are used, with the changes in patches.yaml.
package_name_override: bhived_api
literal_enums: true
# The generator runs ruff once, over all of its output.
post_hooks: []
