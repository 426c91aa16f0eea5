# Our changes to openapi-python-client's templates: in each template, every occurrence of a key becomes its value.
# Generation fails if a key is no longer there, so an upgrade of that program cannot drop a change unnoticed.

# The key goes in bhived's own header, and stays out of `repr`.
client.py.jinja:
  '''"Bearer"''': '''""'''
  '''"Authorization"''': '''"X-API-Key"'''
  'default="", docstring="The token': 'default="field(repr=False)", docstring="The token'
  'alias="headers"': 'alias="headers", repr=False'

types.py.jinja:
  "from attrs import define": "from attrs import define, field"
  "content: bytes": "content: bytes = field(repr=False)  # It may hold a new key."

# An enum's value that is newer than this client passes.
literal_enum.py.jinja:
  "from typing import Literal": "from typing import Literal, cast"
  ? |-
    if value in {{ enum.get_class_name_snake_case() | upper }}_VALUES:
            return value
        raise TypeError(f"Unexpected value {value!r}. Expected one of {{"{"}}{{ enum.get_class_name_snake_case() | upper }}_VALUES!r}")
  : return cast({{ enum.class_info.name }}, value)

# A field that is missing, null or of the wrong type does not cost the caller the rest of the answer.
model.py.jinja:
  "from ..types import UNSET, Unset": |-
    from ..tolerance import has_fields, tolerated
    from ..types import UNSET, Unset
    {% from "json_types.jinja" import json_types %}
  "d = dict(src_dict)": >-
    d = tolerated(src_dict, {{ json_types(model.required_properties) }}, {{ json_types(model.optional_properties) }})
  # A new key's `secret` stays out of `repr`.
  "{%- else -%}\n{{ property.to_string() | as_unembedded_code }}": |-
    {%- elif property.python_name == "secret" -%}
    secret: str | Unset = _attrs_field(default=UNSET, repr=False)
    {%- else -%}
    {{ property.to_string() | as_unembedded_code }}

# A tolerant model accepts any object, so the required fields have to choose among the models of a union.
property_templates/model_property.py.jinja:
  "{% macro check_type_for_construct(property, source) %}isinstance({{ source }}, dict)": |-
    {% from "json_types.jinja" import json_types %}
    {% macro check_type_for_construct(property, source) %}has_fields({{ source }}, {{ json_types(property.required_properties or []) }})

# A proxy's status 520 or HTML page gives a response without `parsed`, and an id of `..` stays inside its path.
endpoint_module.py.jinja:
  "from ... import errors": |-
    from ... import errors
    from ...tolerance import has_fields, parsed_or_none, status_of
    from bhived_spec.paths import path_segment
  "HTTPStatus(response.status_code)": "status_of(response)"
  "parsed=_parse_response(client=client, response=response)": "parsed=parsed_or_none(_parse_response, client, response)"
  'quote(str({{parameter.python_name}}), safe="")': "path_segment({{parameter.python_name}})"
