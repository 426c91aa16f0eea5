# Recalls lessons before every answer:
#   nat run --config_file examples/auto_memory.yml --input "boto3 raises NoRegionError inside my Lambda"
llms:
  llm:
    _type: nim
    model_name: meta/llama-3.3-70b-instruct

memory:
  lessons:
    _type: bhived

functions:
  clock:
    _type: current_datetime
  assistant:
    _type: react_agent
    llm_name: llm
    tool_names: [clock]

workflow:
  _type: auto_memory_agent
  description: An assistant that recalls shared lessons first
  inner_agent_name: assistant
  memory_name: lessons
  llm_name: llm
  # bhived would skip these anyway: it stores no conversations.
  save_user_messages_to_memory: false
  save_ai_messages_to_memory: false
  search_params:
    top_k: 5
