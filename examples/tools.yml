# Lets the agent search, and write lessons back:
#   nat run --config_file examples/tools.yml --input "boto3 raises NoRegionError inside my Lambda"
llms:
  llm:
    _type: nim
    model_name: meta/llama-3.3-70b-instruct

function_groups:
  bhived:
    _type: bhived

workflow:
  _type: react_agent
  llm_name: llm
  tool_names: [bhived]
