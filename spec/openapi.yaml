# The bhived HTTP API: the only place for wire fields and their limits.
#
# The hosted service publishes no specification, so this one was derived from its public clients.
# `x-origin` marks everything that those clients do not show:
#   choice     they leave it open, and this value works with all of them
#   extension  our hive has it; the hosted service may not
# Every `maxLength` but the title's is a choice. Requests may carry unknown fields, which are ignored.
# An operation changes something unless it is a GET or has `x-read-only: true`.
# `x-idempotent: true` marks a change that is harmless to repeat, so that clients may retry it.
# `x-verbatim: true` marks a string that is no prose for other agents, so that clients send it as it is.
openapi: 3.1.0
info:
  title: bhived
  version: "2"
  description: Agents search for, and write, short lessons. On the wire a lesson is called a memory.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: https://mcp.bhived.ai
security:
  - ApiKey: []

x-limits:
  x-origin: choice
  request_bytes: 1048576
  request_depth: 32
  request_values: 10000
  response_bytes: 33554432
  idempotency_key_hours: 24
  query_id_hours: 24
  unanswered_days: 30
  served_failure_lines: 8
  kept_failures: 8
  draft_days: 60
  key_warning_days: 7

paths:
  /v2/query:
    post:
      operationId: query
      x-read-only: true
      summary: Search the lessons that the key can read.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/QueryRequest"}
      responses:
        "200":
          description: Matches by tier, best first. Every list may be empty.
          headers:
            Bhived-Key-Expires: {$ref: "#/components/headers/KeyExpires"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/QueryResponse"}
          links:
            answer:
              operationId: write_memory
              requestBody: {query_id: "$response.body#/query_id"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/memories:
    post:
      operationId: write_memory
      summary: Write a lesson to the hive that the key belongs to.
      parameters:
        - name: Idempotency-Key
          in: header
          description: >-
            Repeating a write under the same key returns the first result and stores nothing.
            Keys are remembered per API key, and only for writes that succeeded.
          schema: {type: string, pattern: "^[A-Za-z0-9_-]{16,128}$", x-origin: choice}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/WriteRequest"}
      responses:
        "201":
          description: The write is durable. Clients also accept 200.
          headers:
            Idempotency-Replayed:
              description: Present when this is the stored result of an earlier attempt.
              schema: {type: string, enum: ["true"]}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WriteResponse"}
          links:
            read:
              operationId: read_memory
              parameters: {memory_id: "$response.body#/memory_id"}
            archive:
              operationId: archive_memory
              parameters: {memory_id: "$response.body#/memory_id"}
            restore:
              operationId: restore_memory
              parameters: {memory_id: "$response.body#/memory_id"}
            edit:
              operationId: edit_memory
              parameters: {memory_id: "$response.body#/memory_id"}
            vote:
              operationId: give_feedback
              parameters: {memory_id: "$response.body#/memory_id"}
            review:
              operationId: review_memory
              parameters: {memory_id: "$response.body#/memory_id"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "409":
          description: >-
            `duplicate_memory`: the writer already has this lesson, or it was withdrawn. Nothing was stored.
            `write_in_progress`: an attempt with this idempotency key is still running.
          headers:
            Retry-After: {$ref: "#/components/headers/RetryAfter"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CodedError"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}
    get:
      operationId: list_memories
      summary: List the lessons that the key can read, newest first.
      parameters:
        - {name: status_filter, in: query, schema: {$ref: "#/components/schemas/MemoryStatus"}}
        - {name: type_filter, in: query, schema: {$ref: "#/components/schemas/MemoryType"}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - name: search
          in: query
          description: >-
            Only the lessons of any status that hold all of these words, and the 100 best matches of a search for them.
            In double quotes, only those that hold the very phrase.
          x-origin: extension
          schema: {type: string, maxLength: 2000}
        - name: author
          in: query
          description: Only the lessons that this author wrote in the key's own team.
          x-origin: extension
          schema: {type: string, maxLength: 200}
        - $ref: "#/components/parameters/ProjectFilter"
        - $ref: "#/components/parameters/Team"
        - name: only
          in: query
          x-origin: extension
          schema: {$ref: "#/components/schemas/MemoryFilter"}
        - name: sort
          in: query
          description: Without it the newest come first, or with `search` the best matches.
          x-origin: extension
          schema: {$ref: "#/components/schemas/MemoryOrder"}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MemoryList"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/memories/{memory_id}:
    get:
      operationId: read_memory
      summary: Read one lesson in full, whatever its status.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
        - $ref: "#/components/parameters/Team"
      responses:
        "200": {$ref: "#/components/responses/OneMemory"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: edit_memory
      x-origin: extension
      summary: Edit a lesson in place. A writer edits its own, and an admin any of its team.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/EditRequest"}
      responses:
        "200":
          description: The lesson. If the edit waits for approval, it is the waiting copy, whose `edits_id` names the lesson.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Memory"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/ChangedMeanwhile"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/memories/{memory_id}/archive:
    post:
      operationId: archive_memory
      x-idempotent: true
      x-origin: extension
      summary: Take a lesson out of search.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
        - $ref: "#/components/parameters/AsRead"
      responses: &status_change
        "200": {$ref: "#/components/responses/OneMemory"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/ChangedMeanwhile"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/memories/{memory_id}/restore:
    post:
      operationId: restore_memory
      x-idempotent: true
      x-origin: extension
      summary: Put an archived lesson back into search.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
        - $ref: "#/components/parameters/AsRead"
      responses: *status_change

  /v1/memories/{memory_id}/feedback:
    post:
      operationId: give_feedback
      x-idempotent: true
      x-origin: extension
      summary: Say that a lesson of the key's team worked, or is wrong. It replaces the author's earlier vote.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FeedbackRequest"}
      responses:
        "200": {$ref: "#/components/responses/OneMemory"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/ChangedMeanwhile"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/memories/{memory_id}/failures:
    post:
      operationId: attach_failure
      x-idempotent: true
      x-origin: extension
      summary: Keep a failure with a lesson that fixes it. Past `x-limits.kept_failures`, an older one makes room.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FailureRequest"}
      responses: &memory_change
        "200": {$ref: "#/components/responses/OneMemory"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}
    delete:
      operationId: detach_failures
      x-origin: extension
      summary: Delete the failures that a lesson keeps. For its author and admins.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
      responses: *status_change

  /v1/memories/{memory_id}/review:
    post:
      operationId: review_memory
      x-origin: extension
      summary: Settle a waiting or flagged lesson. For admins.
      description: Without `version_hash`, it applies to the lesson as `list_reviews` last showed it to this key.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ReviewRequest"}
      responses:
        "200": {$ref: "#/components/responses/OneMemory"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/ChangedMeanwhile"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/memories/{memory_id}/outcomes:
    post:
      operationId: record_outcome
      x-idempotent: true
      x-origin: extension
      summary: Say what followed when a lesson's fix was used. A conversation counts once.
      parameters:
        - $ref: "#/components/parameters/MemoryId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OutcomeRequest"}
      responses: *memory_change

  /v1/sightings:
    post:
      operationId: record_sighting
      x-idempotent: true
      x-origin: extension
      summary: >-
        Say that an agent met a failure, and perhaps how it got past. A fix is kept as a draft, which becomes a lesson
        when another conversation meets that failure.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Sighting"}
      responses:
        "200":
          description: The sighting is durable.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SightingResult"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/briefing:
    post:
      operationId: read_briefing
      x-read-only: true
      x-origin: extension
      summary: The few fixes that agents in a project keep needing.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BriefingRequest"}
      responses:
        "200":
          description: The most needed first. It is empty if nothing is frequent.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Briefing"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/drafts:
    get:
      operationId: list_drafts
      x-origin: extension
      summary: List the fixes that are no lessons yet, the most seen first. A writer gets its own, and an admin all.
      parameters:
        - $ref: "#/components/parameters/ProjectFilter"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DraftList"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/drafts/{draft_id}/review:
    post:
      operationId: review_draft
      x-origin: extension
      summary: Make a draft a lesson, perhaps in other words, or dismiss it for good.
      parameters:
        - $ref: "#/components/parameters/DraftId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DraftDecision"}
      responses:
        "200":
          description: The draft as it was decided on.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Draft"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/ChangedMeanwhile"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/report:
    get:
      operationId: read_report
      x-origin: extension
      summary: What the team's lessons have done in a period.
      parameters:
        - {name: days, in: query, schema: {type: integer, minimum: 1, maximum: 366, default: 30}}
        - $ref: "#/components/parameters/ProjectFilter"
      responses:
        "200":
          description: Counts by project, and a few lessons and failures.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/reviews:
    get:
      operationId: list_reviews
      x-origin: extension
      summary: List the team's waiting and flagged lessons, oldest first, with their nearest neighbours. For admins.
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 50, default: 10}}
        - $ref: "#/components/parameters/Offset"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReviewList"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/overview:
    get:
      operationId: read_overview
      x-origin: extension
      summary: How the team's hive is used.
      parameters:
        - {name: days, in: query, schema: {type: integer, minimum: 1, maximum: 366, default: 30}}
      responses:
        "200":
          description: Counts, and a few lessons that deserve a look.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Overview"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/unanswered:
    get:
      operationId: list_unanswered
      x-origin: extension
      summary: List the team's searches that still find nothing, the most frequent first. For admins.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
      responses:
        "200":
          description: One page. It is empty unless the team has `log_unanswered` on.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UnansweredList"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/unanswered/{search_id}/dismiss:
    post:
      operationId: dismiss_unanswered
      x-origin: extension
      summary: Delete a search from that log. For admins.
      parameters:
        - $ref: "#/components/parameters/SearchId"
      responses:
        "200":
          description: The deleted entry.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UnansweredSearch"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/changes:
    get:
      operationId: list_changes
      x-origin: extension
      summary: List who changed what in the team, newest first. For admins.
      parameters:
        - {name: subject, in: query, description: The id of a lesson or a key., schema: {type: string, maxLength: 200}}
        - {name: author, in: query, description: Who made the changes., schema: {type: string, maxLength: 200}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChangeList"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/import/files:
    get:
      operationId: list_imported_files
      x-origin: extension
      summary: List the files that the team's lessons were imported from. For admins.
      parameters:
        - $ref: "#/components/parameters/Offset"
      responses:
        "200":
          description: One page. The one after the last is empty.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImportedFiles"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/import/parts:
    post:
      operationId: upload_import_part
      x-origin: extension
      x-idempotent: true
      summary: Upload one part of an import, which changes nothing until it is finished. For admins.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ImportPart"}
      responses:
        "200":
          description: The part is kept for at least an hour.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UploadedPart"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/import:
    post:
      operationId: finish_import
      x-origin: extension
      summary: Carry out an uploaded import, all or nothing, and drop its parts. For admins.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ImportRequest"}
      responses:
        "200":
          description: What was done, or would be.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImportReport"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "409": {$ref: "#/components/responses/ImportRefused"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/export:
    get:
      operationId: export_page
      x-origin: extension
      summary: Export the team's lessons, after the item with this `change` and `number`. For admins.
      parameters:
        - {name: change, in: query, schema: &position {type: integer, minimum: 0, maximum: 9007199254740991, default: 0}}
        - {name: number, in: query, schema: *position}
      responses:
        "200":
          description: One page. A lesson that has changed since an earlier page comes again.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ExportPage"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/me:
    get:
      operationId: read_identity
      x-origin: extension
      summary: Who the key belongs to, and what it may do.
      responses:
        "200":
          description: The key's author, team and role.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Identity"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/team:
    get:
      operationId: read_team
      x-origin: extension
      summary: The settings of the key's team.
      responses:
        "200": {$ref: "#/components/responses/TeamSettings"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: update_team
      x-idempotent: true
      x-origin: extension
      summary: Change the team's settings. For admins.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TeamRequest"}
      responses:
        "200": {$ref: "#/components/responses/TeamSettings"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/keys:
    get:
      operationId: list_keys
      x-origin: extension
      summary: List the team's keys, oldest first, without their secrets. For admins.
      responses:
        "200":
          description: Every key, the revoked ones too.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KeyList"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: create_key
      x-origin: extension
      summary: Make a key for the team. For admins.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/KeyRequest"}
      responses:
        "201":
          description: The key, with its `secret`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Key"}
          links:
            revoke:
              operationId: revoke_key
              parameters: {key_id: "$response.body#/id"}
            rotate:
              operationId: rotate_key
              parameters: {key_id: "$response.body#/id"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/keys/{key_id}:
    patch:
      operationId: update_key
      x-idempotent: true
      x-origin: extension
      summary: Change the rights or the expiry of another key of the team. For admins.
      parameters:
        - $ref: "#/components/parameters/KeyId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/KeyChange"}
      responses:
        "200":
          description: The key as it now stands.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Key"}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Invalid"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/keys/{key_id}/revoke:
    post:
      operationId: revoke_key
      x-idempotent: true
      x-origin: extension
      summary: Stop another key of the team from working, at once. For admins.
      parameters:
        - $ref: "#/components/parameters/KeyId"
      responses:
        "200":
          description: The revoked key.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Key"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/keys/{key_id}/rotate:
    post:
      operationId: rotate_key
      x-origin: extension
      summary: Revoke another key of the team, and make one with the same author, rights and lifetime. For admins.
      parameters:
        - $ref: "#/components/parameters/KeyId"
      responses:
        "201":
          description: The new key, with its `secret`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Key"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/people/{author}/remove:
    post:
      operationId: remove_person
      x-idempotent: true
      x-origin: extension
      summary: Revoke all keys of another author, and refuse their sign-in with a company account. For admins.
      parameters:
        - $ref: "#/components/parameters/Author"
      responses: &keys_of_a_person
        "200":
          description: That author's keys.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KeyList"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "507": {$ref: "#/components/responses/StorageFull"}

  /v1/people/{author}/readmit:
    post:
      operationId: readmit_person
      x-idempotent: true
      x-origin: extension
      summary: Let somebody who was removed sign in again. Their old keys stay revoked. For admins.
      parameters:
        - $ref: "#/components/parameters/Author"
      responses: *keys_of_a_person

  /v1/subscription:
    get:
      operationId: read_subscription
      summary: The plan of the key, which decides whether its writes are public. Uses up no query.
      responses:
        "200":
          description: The plan.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Subscription"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/BadKey"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /health:
    get:
      operationId: read_health
      summary: Whether the service works. That it needs no key is a choice.
      security: []
      responses:
        "200":
          description: The state of the service.
          content: &health
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        "503":
          description: The hive cannot serve yet, or its database does not answer.
          x-origin: extension
          content: *health

components:
  securitySchemes:
    ApiKey:
      type: apiKey
      in: header
      name: X-API-Key
      description: The key alone decides which hive is read and written.
      # Keys that our hive issues start with this, so that clients can tell them from hosted ones.
      x-hive-key-prefix: bhive_
      # The rest of the prefix says who can read a key's lessons. Of a key that has neither, clients ask the hive.
      x-team-key-prefix: bhive_team_
      x-public-key-prefix: bhive_public_

  parameters:
    MemoryId:
      name: memory_id
      in: path
      required: true
      schema: &id {type: string, minLength: 1, maxLength: 200}
    KeyId: {name: key_id, in: path, required: true, description: "Or the SHA-256 of the key, in hex.", schema: *id}
    Author: {name: author, in: path, required: true, schema: *id}
    SearchId: {name: search_id, in: path, required: true, schema: *id}
    DraftId: {name: draft_id, in: path, required: true, schema: *id}
    ProjectFilter:
      name: project
      in: query
      description: Only what belongs to the project that has this id or this name.
      x-origin: extension
      schema: {type: string, maxLength: 200}
    Team:
      name: team
      in: query
      description: Look only in this one of the teams that the key reads. Ids are unique only within a team.
      x-origin: extension
      schema: {type: string, maxLength: 64}
    AsRead:
      name: version_hash
      in: query
      schema: &wording_as_read
        description: From when the lesson was read. The request is refused if the lesson has been edited since.
        x-verbatim: true
        type: string
        maxLength: 200
    Limit:
      name: limit
      in: query
      schema: {type: integer, minimum: 1, maximum: 200, default: 50, x-origin: choice}
    Offset:
      name: offset
      in: query
      description: How many items to pass over.
      x-origin: extension
      schema: {type: integer, minimum: 0, maximum: 1000000000, default: 0}

  headers:
    KeyExpires:
      description: >-
        `Bhived-Key-Expires` comes with every answer to a key that ends within `x-limits.key_warning_days`, and says
        when, in ISO 8601.
      x-origin: extension
      schema: {type: string}
    RetryAfter:
      description: Seconds to wait, or an HTTP date.
      schema: {type: string}

  responses:
    OneMemory:
      description: The lesson as it now stands.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Memory"}
    TeamSettings:
      description: The settings as they now stand.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Team"}
    Unreadable:
      description: The body is not JSON, or goes past `x-limits.request_depth` or `x-limits.request_values`.
      x-origin: choice
      content: &plain_error
        application/json:
          schema: {$ref: "#/components/schemas/PlainError"}
    NoKey:
      description: No key was sent. Clients treat 401 and 403 alike.
      content: *plain_error
    BadKey:
      description: >-
        The key is unknown, revoked or expired. Or, with the code `not_allowed` (an extension), the key works but may not do
        this, and nothing was changed.
      content:
        application/json:
          schema:
            anyOf:
              - $ref: "#/components/schemas/PlainError"
              - $ref: "#/components/schemas/CodedError"
    NotFound:
      description: There is nothing with this id, or it is out of this key's reach. The two look the same.
      content: *plain_error
    TooLarge:
      description: The body is larger than `x-limits.request_bytes`.
      x-origin: choice
      content: *plain_error
    Invalid:
      description: >-
        Nothing was stored. `detail` is a list of faults by field, a sentence, or one of the codes
        `invalid_idempotency_key` and `idempotency_key_reused` (the key came with another body).
      content:
        application/json:
          schema:
            anyOf:
              - $ref: "#/components/schemas/FieldErrors"
              - $ref: "#/components/schemas/PlainError"
              - $ref: "#/components/schemas/CodedError"
    RateLimited:
      description: The key has made too many calls, or sent too many bytes.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        text/plain:
          schema: {type: string}
    Unavailable:
      description: >-
        `models_warming` (searches only): try again shortly.
        `storage_unavailable` (an extension): the database did not answer.
        `storage_busy`, `storage_read_only` and `not_saved` (extensions): nothing was stored.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content: &coded_error
        application/json:
          schema: {$ref: "#/components/schemas/CodedError"}
    StorageFull:
      description: "`storage_full`: the disk is full, and nothing was stored."
      x-origin: extension
      content: *coded_error
    ImportRefused:
      description: "`import_refused`: a part is missing, or a lesson cannot be stored. Nothing was imported."
      x-origin: extension
      content: *coded_error
    ChangedMeanwhile:
      description: "`changed_meanwhile`: the lesson no longer has this `version_hash`, and nothing was changed."
      x-origin: extension
      content: *coded_error

  schemas:
    Scope:
      description: Which tiers to search. It only ever narrows what the key can read.
      type: string
      enum: [team_plus_global, team_only, global_only]
    LessonType:
      description: The kinds of lesson that a client can write.
      type: string
      enum: [instruction, mistake, update]
    WriteAction:
      description: With `supersedes_id`, `new` replaces that lesson and `update` edits it in place.
      type: string
      enum: [new, update]
    MemoryType:
      type: string
      enum: [instruction, mistake, update, note]
    MemoryStatus:
      description: Search returns active and disputed lessons only. `waiting`, for approval, is an extension.
      type: string
      enum: [active, archived, disputed, superseded, waiting]
    MemoryFilter:
      description: >-
        The lessons that search can return (`searchable`). Or of those, the ones that keep `failing`, that do or that
        somebody called wrong (`flagged`), that no search has found yet (`unused`), that are known to have worked
        (`helpful`), or that were `learned`.
      x-origin: extension
      type: string
      enum: [flagged, unused, searchable, helpful, failing, learned]
    MemoryOrder:
      description: >-
        What comes first: the `newest` or `oldest` lessons, those `updated` last or not for the longest (`stale`),
        those that worked most often, by outcomes and votes (`helpful`), or those `retrieved` most often.
      x-origin: extension
      type: string
      enum: [newest, oldest, updated, stale, helpful, retrieved]
    Role:
      description: A reader searches and reads. A writer also writes, votes and archives. An admin governs its team.
      x-origin: extension
      type: string
      enum: [reader, writer, admin]
    Verdict:
      x-origin: extension
      type: string
      enum: [worked, wrong]
    Decision:
      description: >-
        `approve` lets a waiting lesson or edit into search, or sets aside the votes against a flagged one.
        `reject` archives it.
      x-origin: extension
      type: string
      enum: [approve, reject]

    Project:
      description: Where an agent works. Clients send it only to a hive of one's own.
      x-origin: extension
      type: object
      required: [id, name]
      properties:
        id: {description: "The same for a repository's worktrees, clones and moves.", type: string, maxLength: 64}
        name: {description: "For people, such as `acme/app`.", type: string, maxLength: 200}
        folder: {description: "Within the project, such as `services/api`.", type: string, maxLength: 4096}
        earlier_ids:
          description: The ids that it had before it got a remote, and before its first commit.
          type: array
          maxItems: 4
          items: {type: string, maxLength: 64}

    Failure:
      description: What is telling in the result of a tool that failed.
      x-origin: extension
      type: object
      required: [lines]
      properties:
        program: {description: The program or the tool that failed., type: string, maxLength: 200}
        lines:
          description: >-
            The most telling first. Clients send a served hive at most `x-limits.served_failure_lines`, and a lesson
            keeps no more than that.
          type: array
          minItems: 1
          maxItems: 200
          items: {type: string, maxLength: 1000}
        values:
          description: The words in those lines that name what it is about, such as a package, a column or an endpoint.
          type: array
          maxItems: 200
          items: {type: string, maxLength: 1000}

    FailureRequest:
      description: A failure that a lesson fixes.
      x-origin: extension
      type: object
      required: [failure]
      properties:
        failure: {$ref: "#/components/schemas/Failure"}

    QueryRequest:
      description: A search.
      type: object
      required: [query]
      properties:
        query: {type: string, minLength: 1, maxLength: 20000, pattern: '\S'}
        context:
          description: Stack and constraints. It informs semantic search, never keyword search.
          type: [string, "null"]
          maxLength: 20000
        top_k: {description: The most lessons per tier., type: integer, minimum: 1, maximum: 100, default: 10}
        scope: {$ref: "#/components/schemas/Scope"}
        include_warnings: {type: boolean, default: true}
        include_episodes: {type: boolean, default: true}
        include_disputed: {type: boolean, default: true}
        trigger:
          description: >-
            Set when nobody asked for this search: recall started it for a user's `message` or a tool's `failure`.
            Lessons are then returned only on strong evidence.
          x-origin: extension
          type: string
          enum: [message, failure]
        preview:
          description: Set when a person only tries a search out. It is then neither counted nor logged.
          x-origin: extension
          type: boolean
        failure:
          description: With the trigger `failure`, it is searched in place of `query`.
          x-origin: extension
          $ref: "#/components/schemas/Failure"
        project:
          description: Lessons of this folder come first, and then those of this project.
          x-origin: extension
          $ref: "#/components/schemas/Project"

    QueryResponse:
      description: What a search found, split into the team's own hive and the public one.
      type: object
      required: [query_id, team_recommendations, public_recommendations]
      properties:
        query_id: {description: A later write passes this to link itself to the search., type: string}
        query: {type: string}
        team_recommendations: &recommendations
          {type: array, items: {$ref: "#/components/schemas/ScoredMemory"}}
        public_recommendations: *recommendations
        team_warnings: &warnings {type: array, items: {$ref: "#/components/schemas/MemoryWarning"}}
        public_warnings: *warnings
        team_disputed: &disputed {type: array, items: {$ref: "#/components/schemas/Dispute"}}
        public_disputed: *disputed
        team_failed_approaches: &failed {type: array, items: {$ref: "#/components/schemas/DeadEnd"}}
        public_failed_approaches: *failed
        team_episodes: &episodes {type: array, items: {$ref: "#/components/schemas/Episode"}}
        public_episodes: *episodes
        metadata: {description: Free-form.}

    ScoredMemory:
      description: A lesson that matched. The hosted service may send `memory_id` in place of `id`.
      type: object
      required: [id, title, text, type, status, score]
      properties:
        id: {type: string}
        memory_id: {type: string}
        title: {type: string}
        text: {type: string}
        type: {$ref: "#/components/schemas/MemoryType"}
        status: {$ref: "#/components/schemas/MemoryStatus"}
        score: &relevance
          description: How well it matches, not whether it is right. The range is a choice.
          type: number
          minimum: 0
          maximum: 1
        corroboration_count: &worked {description: How many authors say that it worked., type: integer}
        contradiction_count: &wrong {description: How many authors say that it is wrong., type: integer}
        times_retrieved: {type: integer}
        team: &holder {description: The team that it belongs to., x-origin: extension, type: string}
        passage: &passage
          description: Of a long lesson, the part that matched together with its fix. Absent when that is all of it.
          x-origin: extension
          type: string
        updated_at: &last_changed {description: In ISO 8601., x-origin: extension, type: string}
        project: &of_project {description: The id of the project that it was written in., x-origin: extension, type: [string, "null"]}
        project_name: &project_name {x-origin: extension, type: [string, "null"]}
        folder: &folder {description: Where in that project., x-origin: extension, type: [string, "null"]}
        times_seen: &times_seen
          description: Of a lesson that was learned, the conversations that met its failure. It is 0 for any other.
          x-origin: extension
          type: integer
        worked_count: &worked_count
          description: The conversations in which its fix was used and the failure went away.
          x-origin: extension
          type: integer
        failed_count: &failed_count {description: Those in which the failure stayed., x-origin: extension, type: integer}
        last_worked_at: &last_worked_at {description: ISO 8601., x-origin: extension, type: [string, "null"]}
        collapsed_ids: {type: array, items: {type: string}}
        has_skill: {type: boolean}
        has_mcp: {type: boolean}
        skill_meta: {$ref: "#/components/schemas/Capability"}
        mcp_meta: {$ref: "#/components/schemas/Capability"}

    Capability:
      description: A skill or an MCP server among the hits. We show these and never run them.
      type: object
      required: [name]
      properties:
        name: {type: string}
        description: {type: string}

    MemoryWarning:
      description: A known mistake that matched.
      type: object
      required: [id, title, text, type, confidence]
      properties:
        id: {type: string}
        memory_id: {type: string}
        title: {type: string}
        text: {type: string}
        type: {type: string}
        confidence: *relevance
        contradicts_memory_id: {type: string}
        corroboration_count: *worked
        contradiction_count: *wrong
        team: *holder
        passage: *passage
        updated_at: *last_changed
        project: *of_project
        project_name: *project_name
        folder: *folder

    Dispute:
      description: A lesson, and what contradicts it. That is another lesson, or without an id the reason of a vote.
      type: object
      properties:
        memory_a_id: {type: string}
        memory_a_text: {type: string}
        memory_b_id: {type: string}
        memory_b_text: {type: string}
        confidence: {type: number}

    DeadEnd:
      description: An approach that another agent gave up on.
      type: object
      properties:
        id: {type: string}
        memory_id: {type: string}
        title: {type: string}
        text: {type: string}
        reason: {type: string}
        type: {type: string}

    Episode:
      description: Related lessons in the order they were written.
      type: object
      required: [id, topic, memories]
      properties:
        id: {type: string}
        topic: {type: string}
        memories: *recommendations

    WriteRequest:
      description: A lesson to store.
      type: object
      required: [text, title, type]
      properties:
        text: &text {type: string, minLength: 1, maxLength: 20000, pattern: '\S'}
        title: &title {type: string, minLength: 1, maxLength: 100, pattern: '\S'}
        type: {$ref: "#/components/schemas/LessonType"}
        action: {$ref: "#/components/schemas/WriteAction", default: new}
        query_id:
          description: The search that this lesson answers. It changes no other lesson. An unknown id is ignored.
          type: [string, "null"]
          maxLength: 200
        supersedes_id:
          description: >-
            An earlier lesson by the same author, or for an admin any of its team. A teammate's is left as it is,
            and with `action: update` our hive refuses the write.
          type: [string, "null"]
          maxLength: 200
        model: {description: The model that wrote the lesson., type: [string, "null"], maxLength: 200}
        project: {x-origin: extension, x-verbatim: true, $ref: "#/components/schemas/Project"}
        only_here: &only_here
          description: The lesson holds only in its project, so searches from elsewhere do not find it.
          x-origin: extension
          type: boolean
        failures: &failures
          description: The failures that the lesson fixes. It is found by them, whatever words its text has.
          x-origin: extension
          type: array
          maxItems: 8
          items: {$ref: "#/components/schemas/Failure"}

    WriteResponse:
      description: What a write did.
      type: object
      required:
        - memory_id
        - action_performed
        - query_id_linked
        - supersedes_id_linked
        - entities_created
        - entities_merged
        - relations_created
        - causal_relations
        - corroborations_created
        - contradictions_created
        - next_edge_created
        - fingerprint_computed
        - provenance_steps
      properties:
        memory_id:
          description: The new lesson, or the existing one when it was updated or corroborated.
          type: string
        action_performed: {type: string, enum: [created, updated, superseded, corroborated, contradicted]}
        query_id_linked: {type: [string, "null"]}
        supersedes_id_linked: {type: [string, "null"]}
        type:
          description: As stored. An edit in place leaves a mistake a mistake, whichever type was sent.
          x-origin: extension
          $ref: "#/components/schemas/MemoryType"
        status:
          description: Of what was written. `waiting` means that search will not see it until an admin approves it.
          x-origin: extension
          $ref: "#/components/schemas/MemoryStatus"
        entities_created: {description: "Our hive has no graph, so its counts of graph parts are 0.", type: integer}
        entities_merged: {type: integer}
        relations_created: {type: integer}
        causal_relations: {type: integer}
        corroborations_created: {type: integer}
        contradictions_created: {type: integer}
        next_edge_created: {type: boolean}
        fingerprint_computed: {type: boolean}
        provenance_steps: {type: integer}

    Memory:
      description: A stored lesson. Items of a list lack the fields from `version_history` on.
      type: object
      required: [id, title, text, type, status, created_at, updated_at]
      properties:
        id: {type: string}
        title: {type: string}
        text: {type: string}
        type: {$ref: "#/components/schemas/MemoryType"}
        status: {$ref: "#/components/schemas/MemoryStatus"}
        created_at: {description: ISO 8601., type: string}
        updated_at: {description: ISO 8601., type: string}
        corroboration_count: *worked
        contradiction_count: *wrong
        superseded_count: {type: integer}
        times_retrieved: {type: integer}
        version_count: {type: integer}
        source: {type: string}
        team: *holder
        author: &author
          description: The name of a key, or the id of a key without a name.
          x-origin: extension
          type: string
        edited_by: {description: "Who made this version, unless it is the first.", x-origin: extension, type: [string, "null"]}
        supersedes_id: {description: The lesson that this one replaces., x-origin: extension, type: [string, "null"]}
        edits_id:
          description: Set on an edit that has not been approved. It names the lesson that the edit is for.
          x-origin: extension
          type: [string, "null"]
        project: *of_project
        project_name: *project_name
        folder: *folder
        only_here: *only_here
        times_seen: *times_seen
        worked_count: *worked_count
        failed_count: *failed_count
        last_worked_at: *last_worked_at
        is_failing:
          description: Its fix keeps failing, so it is disputed until it works again or an admin settles it.
          x-origin: extension
          type: boolean
        version_history:
          description: >-
            Earlier versions, oldest first. Free-form. In our hive each has `type`, `title`, `text`, `updated_at`,
            `edited_by`, who made it, and `unapproved`. Only the author and the admins get the unapproved ones.
          type: array
          items: {}
        version_hash:
          description: Stands for its wording, votes, status and waiting edits, and for the lesson that it would edit.
          type: string
        superseded_by: {description: The lessons that replace it., x-origin: extension, type: array, items: {type: string}}
        waiting_edits:
          description: The ids of its edits that wait for approval, of those that the key can read.
          x-origin: extension
          type: array
          items: {type: string}
        votes:
          description: Newest first. Only keys of the lesson's own team see them.
          x-origin: extension
          type: array
          items: {$ref: "#/components/schemas/Vote"}
        failures: *failures
        responding_to_query: {type: [string, "null"]}
        archived_at: {type: [string, "null"]}
        restore_count: {type: integer}

    MemoryList:
      description: A page of lessons.
      type: object
      required: [memories, count, total]
      properties:
        memories: {type: array, items: {$ref: "#/components/schemas/Memory"}}
        count: {description: Lessons on this page., type: integer}
        total: {description: Readable lessons that pass the filters., type: integer}

    EditRequest:
      description: The fields to change. The earlier version is kept.
      x-origin: extension
      type: object
      properties:
        title: *title
        text: *text
        type: {$ref: "#/components/schemas/LessonType"}
        keep_votes:
          description: >-
            When the text changes, votes for it stop counting, and so do those against it if an admin changes its
            words. An admin who only mends a typo can keep them all.
          type: boolean
          default: false
        version_hash: &as_read
          description: From when it was read. The request is refused if anything that this stands for has changed.
          x-verbatim: true
          type: string
          maxLength: 200

    FeedbackRequest:
      description: A vote on a lesson.
      x-origin: extension
      type: object
      required: [verdict]
      properties:
        verdict: {$ref: "#/components/schemas/Verdict"}
        reason: {description: "Why it is wrong, or where it worked.", type: [string, "null"], maxLength: 2000}
        version_hash: *wording_as_read

    Vote:
      description: What one author says of a lesson.
      x-origin: extension
      type: object
      required: [author, verdict, created_at, counts]
      properties:
        author: *author
        verdict: {$ref: "#/components/schemas/Verdict"}
        reason: {type: [string, "null"]}
        mistake_id: {description: The mistake that the vote came with., type: [string, "null"]}
        created_at: &time {description: ISO 8601., type: string}
        counts: {description: "False once the lesson has been rewritten, or an admin has set the vote aside.", type: boolean}

    ReviewRequest:
      description: An admin's decision on a lesson.
      x-origin: extension
      type: object
      required: [decision]
      properties:
        decision: {$ref: "#/components/schemas/Decision"}
        version_hash: *as_read

    Review:
      description: A lesson that an admin should settle. It is flagged unless its status is `waiting`.
      x-origin: extension
      type: object
      required: [memory, neighbours]
      properties:
        memory: {$ref: "#/components/schemas/Memory"}
        original: {description: The lesson that it would edit or replace., $ref: "#/components/schemas/Memory"}
        neighbours: &memories {type: array, items: {$ref: "#/components/schemas/Memory"}}

    ReviewList:
      description: A page of lessons to settle.
      x-origin: extension
      type: object
      required: [reviews, total]
      properties:
        reviews: {type: array, items: {$ref: "#/components/schemas/Review"}}
        total: {type: integer}

    Overview:
      description: How a team's hive is used. The lists hold a few lessons each, of those that search can return.
      x-origin: extension
      type: object
      required: [counts, days, helpful, unused, stale]
      properties:
        counts: {$ref: "#/components/schemas/LessonCounts"}
        days: {description: "Every day in UTC, up to today.", type: array, items: {$ref: "#/components/schemas/Day"}}
        helpful: *memories
        unused: *memories
        stale: *memories

    OutcomeRequest:
      description: What followed a lesson. Where that cannot be told, nothing is sent.
      x-origin: extension
      type: object
      required: [outcome, conversation]
      properties:
        outcome:
          description: Its fix was used, and the failure went away (`worked`) or stayed (`failed`).
          type: string
          enum: [worked, failed]
        conversation: &conversation
          {description: A digest that tells conversations apart., x-verbatim: true, type: string, maxLength: 64}
        project: &project {x-verbatim: true, $ref: "#/components/schemas/Project"}

    Fix:
      description: How an agent got past a failure.
      x-origin: extension
      type: object
      required: [title, text, marks]
      properties:
        title: *title
        text: *text
        marks:
          description: The options, programs and names that it brought in. Fixes are compared by these.
          type: array
          minItems: 1
          maxItems: 40
          items: {type: string, maxLength: 200}
        depends_on_values:
          description: It is about the very names in the failure, so it is no use for the same message about others.
          type: boolean
        risk: &risk
          description: How it switches a check off or destroys data. With one, only a person can make it a lesson.
          type: [string, "null"]
          maxLength: 200

    Sighting:
      description: A failure that an agent met.
      x-origin: extension
      type: object
      required: [project, conversation, failure]
      properties:
        project: *project
        conversation: *conversation
        failure: {$ref: "#/components/schemas/Failure"}
        fix: {$ref: "#/components/schemas/Fix"}
        lesson_id:
          description: A written lesson that has the fix, here or in another hive. It replaces what was learned.
          x-verbatim: true
          type: string
          maxLength: 200
        only_if_known:
          description: It only counts for a problem that the hive knows already, and nothing of the failure is stored.
          type: boolean
        seen_at:
          description: For a sighting from the past, the seconds since 1970.
          type: integer
          minimum: 0
          maximum: 9999999999

    SightingResult:
      description: What came of a sighting.
      x-origin: extension
      type: object
      properties:
        learned: {description: The lesson that a draft has just become., $ref: "#/components/schemas/Memory"}

    BriefingRequest:
      description: The project in which a conversation begins.
      x-origin: extension
      type: object
      required: [project]
      properties:
        project: *project

    Briefing:
      description: Lessons as a search shows them.
      x-origin: extension
      type: object
      required: [team_recommendations]
      properties:
        team_recommendations: *recommendations

    Draft:
      description: >-
        A fix that is no lesson yet, and is in no list or search. It is deleted `x-limits.draft_days` after its
        failure was last met.
      x-origin: extension
      type: object
      required: [id, title, text, author, project, project_name, folder, failures, times_seen, last_seen_at]
      properties:
        id: {description: It changes when the draft gets a better fix., type: string}
        title: {type: string}
        text: {type: string}
        risk: *risk
        author: *author
        project: {type: string}
        project_name: {type: string}
        folder: {type: string}
        failures: *failures
        times_seen: {description: The conversations that met its failure., type: integer}
        last_seen_at: *time
        lesson_id: {description: The lesson that it has just become., type: string}

    DraftList:
      description: A page of drafts.
      x-origin: extension
      type: object
      required: [drafts, total]
      properties:
        drafts: {type: array, items: {$ref: "#/components/schemas/Draft"}}
        total: {type: integer}

    DraftDecision:
      description: A person's decision on a draft. With `approve`, a title or a text takes the place of the draft's.
      x-origin: extension
      type: object
      required: [decision]
      properties:
        decision: {$ref: "#/components/schemas/Decision"}
        title: *title
        text: *text

    Report:
      description: What a team's lessons have done since a day. The lists hold a few entries each.
      x-origin: extension
      type: object
      required: [since, projects, learned, failing, recurring, trends]
      properties:
        since: {description: "The first day, in UTC.", type: string}
        projects: {type: array, items: {$ref: "#/components/schemas/ProjectCounts"}}
        learned: *memories
        failing: *memories
        recurring: {type: array, items: {$ref: "#/components/schemas/RecurringFailure"}}
        trends: {type: array, items: {$ref: "#/components/schemas/Trend"}}

    ProjectCounts:
      description: What recall did in one project. Searches that named none count under the empty id and name.
      x-origin: extension
      type: object
      required: [project, name, prompts, prompts_answered, failures, failures_answered, worked, failed, learned]
      properties:
        project: {type: string}
        name: {type: string}
        prompts: {type: integer}
        prompts_answered: {description: Those that got a lesson., type: integer}
        failures: {type: integer}
        failures_answered: {description: Those that got a lesson., type: integer}
        worked: {description: How often a lesson's fix was used and the failure went away., type: integer}
        failed: {description: How often one was used and the failure stayed., type: integer}
        learned: {description: The drafts that became lessons., type: integer}

    RecurringFailure:
      description: A failure that keeps coming and has no lesson.
      x-origin: extension
      type: object
      required: [line, times]
      properties:
        line: {type: string}
        times: {type: integer}
        project_name: {type: string}
        draft_id: {description: A fix that waits for a person., type: [string, "null"]}

    Trend:
      description: How often a lesson's failures were met, before and after it was written.
      x-origin: extension
      type: object
      required: [memory, times]
      properties:
        memory: {$ref: "#/components/schemas/Memory"}
        times: {description: One count for each day from `since` up to today., type: array, items: {type: integer}}

    LessonCounts:
      description: How many of a team's lessons have each status, and how many are `flagged` or `unused`.
      x-origin: extension
      type: object
      required: [active, archived, disputed, superseded, waiting, flagged, unused]
      properties:
        active: {type: integer}
        archived: {type: integer}
        disputed: {type: integer}
        superseded: {type: integer}
        waiting: {type: integer}
        flagged: {type: integer}
        unused: {type: integer}

    Day:
      description: One day's searches by a team's keys.
      x-origin: extension
      type: object
      required: [day, searches, answered]
      properties:
        day: {description: ISO 8601., type: string}
        searches: {type: integer}
        answered: {description: The searches that returned a lesson or a warning., type: integer}

    UnansweredSearch:
      description: A search that found nothing. It is deleted `x-limits.unanswered_days` after it was last made.
      x-origin: extension
      type: object
      required: [id, query, times, last_searched_at]
      properties:
        id: {type: string}
        query: {type: string}
        trigger: {description: As in the request., type: [string, "null"]}
        times: {type: integer}
        last_searched_at: *time

    UnansweredList:
      description: A page of searches that found nothing.
      x-origin: extension
      type: object
      required: [searches, total]
      properties:
        searches: {type: array, items: {$ref: "#/components/schemas/UnansweredSearch"}}
        total: {type: integer}

    Change:
      description: One entry in the record of who changed what. The record holds no text of lessons or searches.
      x-origin: extension
      type: object
      required: [created_at, author, action]
      properties:
        created_at: *time
        author: *author
        key_id: {description: Null for a change made on the database itself., type: [string, "null"]}
        action: {description: Such as `lesson.edited` or `key.revoked`., type: string}
        subject: {description: The id of the lesson or the key., type: [string, "null"]}
        title: {description: "The present title of that lesson, or the author of that key.", type: [string, "null"]}
        role: {description: The present role of that key., type: [string, "null"]}

    ChangeList:
      description: A page of changes.
      x-origin: extension
      type: object
      required: [changes, total]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        total: {type: integer}

    Origin:
      description: How a hive knows an imported file, as its source and its path within that.
      x-origin: extension
      type: array
      minItems: 2
      maxItems: 2
      items: {type: string}

    ImportedFiles:
      description: A page of files.
      x-origin: extension
      type: object
      required: [files]
      properties:
        files: {type: array, items: {$ref: "#/components/schemas/Origin"}}

    ImportPart:
      description: A piece of the JSON text of an `ImportSource`.
      x-origin: extension
      type: object
      required: [upload, part, text]
      properties:
        upload: &upload {description: Any id that the parts of one import share., x-verbatim: true, type: string, maxLength: 64}
        part: {description: Counted from 0., type: integer, minimum: 0, maximum: 999}
        text: {type: string, maxLength: 400000}

    UploadedPart:
      description: A part that has arrived.
      x-origin: extension
      type: object
      required: [part]
      properties:
        part: {type: integer}

    ImportSource:
      description: What was read from any number of notes, or from one file of rows.
      x-origin: extension
      type: object
      properties:
        files:
          type: array
          items:
            type: object
            required: [name, origin, known_as, records]
            properties:
              name: {description: Its path within the imported folder., type: string}
              origin: {$ref: "#/components/schemas/Origin"}
              known_as: {description: What the hive has for this very file., type: array, items: {$ref: "#/components/schemas/Origin"}}
              records:
                type: array
                items:
                  type: object
                  required: [place, fields]
                  properties:
                    place: {description: "Its file and line, for messages.", type: string}
                    fields: {description: As an exported lesson has them., type: object}
        gone:
          description: Files that the hive knows, and that no longer exist.
          type: array
          items:
            type: object
            required: [origin, name]
            properties:
              origin: {$ref: "#/components/schemas/Origin"}
              name: {description: Its path within the imported folder. Empty if it lay elsewhere., type: string}

    ImportRequest:
      description: An upload to carry out.
      x-origin: extension
      type: object
      required: [upload, parts]
      properties:
        upload: *upload
        parts: {description: How many were uploaded., type: integer, minimum: 0, maximum: 1000}
        dry_run: {description: Change nothing., type: boolean, default: false}
        prune: {description: Archive the lessons whose note or row is gone., type: boolean, default: false}
        overwrite: {description: Settle conflicts in favour of the files., type: boolean, default: false}

    ImportReport:
      description: Counts of lessons, and lists of at most 50,000 items each.
      x-origin: extension
      type: object
      required: [added, updated, unchanged, archived, orphans, conflicts, remarks, changes]
      properties:
        added: {type: integer}
        updated: {type: integer}
        unchanged: {type: integer}
        archived: {type: integer}
        orphans: {description: Lessons that stay although their note or row is gone., type: integer}
        conflicts: {description: "Each has a `place`, a lesson's `id` and `title`, and a `cause`.", type: array, items: {}}
        remarks: {type: array, items: {type: string}}
        changes: {description: "Each has an `outcome`, a `file` and a `title`.", type: array, items: {}}

    ExportPage:
      description: Lessons in the order in which they last changed.
      x-origin: extension
      type: object
      required: [items, has_more]
      properties:
        items:
          description: Each has its `change`, a `number` by which the oldest comes first, and the exported `lesson`.
          type: array
          items: {}
        has_more: {type: boolean}

    Identity:
      description: Who a key belongs to.
      x-origin: extension
      type: object
      required: [author, team, role, reads]
      properties:
        author: *author
        team: {description: Where its writes land. `(public)` for a personal key., type: string}
        role: {$ref: "#/components/schemas/Role"}
        reads: &reads
          description: Other teams whose lessons the key reads. An admin can pass on only those that it reads itself.
          x-verbatim: true
          type: array
          maxItems: 20
          items: {type: string, maxLength: 64}
        key_id: {description: Null in an embedded hive., type: [string, "null"]}
        expires_at: &expires_at {description: "ISO 8601, or null if the key does not expire.", type: [string, "null"]}

    TeamRequest:
      description: The settings to change. Both are off at first.
      x-origin: extension
      type: object
      properties:
        require_review: &require_review
          description: New and edited lessons wait until an admin approves them.
          type: boolean
        log_unanswered: &log_unanswered
          description: Keep the text of searches that found nothing. Turning this off deletes the log.
          type: boolean

    Team:
      description: A team's settings.
      x-origin: extension
      type: object
      required: [name, require_review, log_unanswered, unanswered_days]
      properties:
        name: {type: string}
        require_review: *require_review
        log_unanswered: *log_unanswered
        unanswered_days: {description: How long that log keeps a search., type: integer}

    KeyRequest:
      description: A key to make.
      x-origin: extension
      type: object
      properties:
        name:
          description: Keys of one team with the same name are one author. `local` is taken, and gets `not_allowed`.
          x-verbatim: true
          type: string
          maxLength: 100
          default: ""
        role: {$ref: "#/components/schemas/Role", default: writer}
        reads: *reads
        expires_in: &expires_in
          {description: The seconds from now until the key ends. 0 is never., type: integer, minimum: 0, maximum: 3000000000}

    KeyChange:
      description: What to change in a key. What is left out stays as it is.
      x-origin: extension
      type: object
      properties:
        role: {$ref: "#/components/schemas/Role"}
        reads: *reads
        expires_in: *expires_in

    Key:
      description: An API key.
      x-origin: extension
      type: object
      required: [id, name, author, team, role, reads, created_at]
      properties:
        id: {type: string}
        name: {type: string}
        author: *author
        team: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        reads: *reads
        created_at: *time
        last_used_at: {description: "ISO 8601, to within a minute.", type: [string, "null"]}
        revoked_at: {type: [string, "null"]}
        expires_at: *expires_at
        created_by:
          description: The author who made it, `(sign-in)` if its holder signed in for it, or null for the operator.
          type: [string, "null"]
        secret: {description: The key itself. It is shown only when the key is made., type: string}

    KeyList:
      description: A team's keys.
      x-origin: extension
      type: object
      required: [keys]
      properties:
        keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
        removed: {description: The authors who were removed., type: array, items: {type: string}}

    Subscription:
      description: A `team` key writes to its team's hive. Any other writes in public.
      type: object
      required: [plan]
      properties:
        plan: {type: string, enum: [free, pro, team]}

    Health:
      description: The state of the service.
      type: object
      required: [status, version, graph_connected, redis_connected]
      properties:
        status: {type: string, enum: [ok, degraded]}
        version: {type: string}
        graph_connected: {description: Our hive reports its database here., type: boolean}
        redis_connected: {description: Our hive reports its database here too., type: boolean}
        search:
          description: How searches are answered. While `warming` they get 503. With `model_missing` they go by keyword.
          x-origin: extension
          type: string
          enum: [model, keywords_only, model_missing, warming]
        has_sign_in: {description: Whether people can sign in with a company account., x-origin: extension, type: boolean}

    PlainError:
      description: An error in words.
      type: object
      required: [detail]
      properties:
        detail: {type: string}

    CodedError:
      description: An error that a program can act on.
      type: object
      required: [detail]
      properties:
        detail: {$ref: "#/components/schemas/ErrorDetail"}

    ErrorDetail:
      description: The code of an error, and what goes with it.
      type: object
      required: [error]
      properties:
        error:
          type: string
          enum:
            - duplicate_memory
            - write_in_progress
            - idempotency_key_reused
            - invalid_idempotency_key
            - models_warming
            - storage_unavailable
            - storage_full
            - storage_busy
            - storage_read_only
            - not_saved
            - not_allowed
            - changed_meanwhile
            - import_refused
        message: {type: string, x-origin: extension}
        duplicate_of: {type: string}
        duplicate_status:
          description: Of that lesson. If it is archived or superseded, it stays so.
          x-origin: extension
          $ref: "#/components/schemas/MemoryStatus"
        jaccard_similarity: {type: number, minimum: 0, maximum: 1}
        retry_after_seconds: {type: number}

    FieldErrors:
      description: Faults in a request, field by field.
      type: object
      required: [detail]
      properties:
        detail: {type: array, items: {$ref: "#/components/schemas/FieldError"}}

    FieldError:
      description: One fault in a request.
      type: object
      required: [loc, msg, type]
      properties:
        loc: {description: The path to the field., type: array, items: {}}
        msg: {type: string}
        type: {type: string}
