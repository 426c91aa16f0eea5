# The methods of BhivedClient and AsyncBhivedClient. Their arguments come from openapi.yaml: the required fields are
# positional, and the others are keywords. An operation that is not listed here gets a method of its own name, and its
# result a class named after the answer's schema. generator/methods.py explains each key.
# Run `make generate` after an edit.

# Arguments that have another name in Python, by their name in openapi.yaml.
argument_names: {memory_id: lesson_id, status_filter: status, type_filter: type}

# Schemas whose class is written by hand, in bhived_results.
result_classes: {Memory: StoredLesson, MemoryList: LessonPage, ScoredMemory: Lesson, Vote: Vote}

methods:
  query:
    operation: query
    flow: {name: query, returns: QueryResult}
    summary: Search the lessons, and those of the upstream if there is one. `top_k` applies to each tier.
    hide: [trigger, failure, project]
  write_instruction: &write
    operation: write_memory
    flow: {name: write, returns: WriteResult}
    summary: Save a lesson, linked by default to this client's last query in this thread or task.
    fixed: {type: instruction}
    hide: [project]
    declare: {query_id: str | LastQuery | None = LAST_QUERY}
  write_mistake: {<<: *write, fixed: {type: mistake}}
  write_update: {<<: *write, fixed: {type: update}}
  get_lesson:
    operation: read_memory
    flow: {name: read_lesson, returns: StoredLesson}
    summary: Read one lesson in full, whatever its status. An unknown id is an `APIError` with status 404.
  get_plan:
    operation: read_subscription
    flow: {name: read_plan, returns: str | None}
    summary: The key's plan. With `team` its writes are private; with `free` or `pro` they are public.
  list_lessons: {operation: list_memories}
  edit: {operation: edit_memory}
  review: {operation: review_memory}
  archive: {operation: archive_memory}
  restore: {operation: restore_memory}
  get_identity: {operation: read_identity}
  get_team: {operation: read_team}
  get_overview: {operation: read_overview}
  get_report: {operation: read_report}
  get_health: {operation: read_health}
