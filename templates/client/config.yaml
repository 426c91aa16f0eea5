# Settings for openapi-python-client. The templates beside this file replace its own of the same name.
package_name_override: bhived_api
literal_enums: true
# The generator runs ruff once, over all of its output.
post_hooks: []
