# The coding agents that `bhived setup` connects: where their files are, and how their hooks speak.
# generator/hosts.py explains each key. Run `make generate` after an edit.
# For a new host, also add its input to tests/hosts/host_formats.py, and a way to start it to host_programs.py there.

claude:
  title: Claude Code
  programs: [claude]
  folder: ${CLAUDE_CONFIG_DIR:-~/.claude}
  user:
    hooks: ${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json
    mcp: ${CLAUDE_CONFIG_DIR:-~}/.claude.json
    skills: ${CLAUDE_CONFIG_DIR:-~/.claude}/skills
  project: {hooks: .claude/settings.json, mcp: .mcp.json, skills: .claude/skills}
  transcripts: ["${CLAUDE_CONFIG_DIR:-~/.claude}/projects/**/*"]
  refuses_comments: true
  hook: {timeout: 10}
  hook_on_windows: {shell: powershell}
  server: {type: stdio}
  unattended:
    step: For `claude -p` to use our tools, allow mcp__bhived, or run `{setup} --allow-tools`.
    permission: mcp__bhived
  project_step: Approve the project's MCP server when Claude Code asks.
  events:
    UserPromptSubmit: {means: prompt}
    PostToolUse: {means: success, matcher: Bash|PowerShell|Edit|MultiEdit|Write|.*bhived_write_.*, earlier_matcher: Bash|PowerShell}
    PostToolUseFailure: {means: failure, matcher: Bash|PowerShell}
    SessionStart: {means: start, earlier_matcher: compact|clear}
    SubagentStart: {means: start, since: 2}
    Stop: {means: end, takes_text: false, since: 2} # Text would make the agent carry on.
    SubagentStop: {means: end, takes_text: false, since: 2}
  input:
    conversation: [session_id, agent_id] # A subagent has a conversation of its own.
    foreign: [timestamp, cursor_version] # Copilot and Cursor also run the hooks in Claude Code's files.
    output: [tool_response.stdout, tool_response.stderr, error]
    exit_code_in_output: '\AExit code (-?\d+)\n?'
    unknown_exit_code: [tool_response.returnCodeInterpretation] # As when grep finds nothing.
    unfinished: [is_interrupt, tool_response.interrupted, tool_response.backgroundTaskId]
    job: [tool_response.backgroundTaskId, job]
    edit: {tools: Edit|MultiEdit|Write}
    added_to_prompt: (?s)\A\s*<(task-notification|teammate-message)\b.*|<(system-reminder|ide_\w+)>.*?(</\2>|\Z)
  notice: systemMessage
  own_tags: system-reminder|task-notification|teammate-message|user-prompt-submit-hook|function_(calls|results)|antml:\w+

codex:
  title: Codex
  programs: [codex]
  folder: ${CODEX_HOME:-~/.codex}
  user:
    hooks: ${CODEX_HOME:-~/.codex}/hooks.json
    mcp: ${CODEX_HOME:-~/.codex}/config.toml
    skills: ~/.agents/skills
  project: {hooks: .codex/hooks.json, mcp: .codex/config.toml, skills: .agents/skills}
  transcripts: ["${CODEX_HOME:-~/.codex}/*sessions/**/*"] # The archived ones too.
  refuses_comments: true
  hook: {timeout: 10}
  servers_key: mcp_servers
  server:
    startup_timeout_sec: 60 # The first start after an install also compiles the MCP SDK.
  passes_variables: by_name
  unattended:
    step: For `codex exec` to use our tools, run `{setup} --allow-tools`, which sets default_tools_approval_mode.
    server: {default_tools_approval_mode: approve}
  step: Trust the hooks with /hooks in Codex, which skips them silently until then.
  project_step: Trust the project when Codex asks.
  events:
    UserPromptSubmit: {means: prompt}
    PostToolUse: {means: command, matcher: Bash|apply_patch|.*bhived_write_.*, earlier_matcher: Bash}
    SessionStart: {means: start, earlier_matcher: compact|clear}
    SubagentStart: {means: start, since: 2}
    Stop: {means: end, takes_text: false, since: 2}
    SubagentStop: {means: end, takes_text: false, since: 2}
  input:
    conversation: [session_id, agent_id]
    output: [tool_response]
    exit_code: [exit_code]
    unfinished: [is_running] # Like `has_failed`, only in what history/ makes of older transcripts.
    failed: [has_failed]
    edit: {tools: apply_patch, patch: [tool_input.command]}
  notice: systemMessage
  own_tags: environment_context|(permissions|skills|user|developer)[_ ]instructions|user_shell_command|turn_aborted

cursor:
  title: Cursor
  programs: [cursor, cursor-agent]
  folder: ~/.cursor
  user: {hooks: ~/.cursor/hooks.json, mcp: ~/.cursor/mcp.json, skills: ~/.agents/skills}
  project: {hooks: .cursor/hooks.json, mcp: .cursor/mcp.json, skills: .agents/skills}
  flat_hooks: true
  hook: {timeout: 10}
  server: {args: [mcp, "--folder=${workspaceFolder}"]} # It starts a user's servers in the home folder.
  events:
    beforeSubmitPrompt: {means: prompt, also: {continue: true}} # Without it, the text is dropped.
    postToolUse: {means: command, matcher: Shell|.*bhived_write_.*, earlier_matcher: Shell}
    postToolUseFailure: {means: failure, matcher: Shell}
    preCompact: {means: restart, takes_text: false}
    sessionStart: {means: start, since: 2}
    afterFileEdit: {means: edit, takes_text: false, since: 2}
    stop: {means: end, takes_text: false, since: 2}
  input:
    conversation: [conversation_id]
    folder: [cwd, workspace_roots.0]
    output: [tool_output.output, tool_output.stdout, tool_output.stderr, error_message]
    exit_code: [tool_output.exitCode]
    unfinished: [is_interrupt]
    edit: {arguments: ""}
  reply: additional_context
  own_tags: user_query|user_info|system_reminder

gemini:
  title: Gemini CLI
  programs: [gemini]
  folder: ${GEMINI_CLI_HOME:-~}/.gemini
  user:
    hooks: ${GEMINI_CLI_HOME:-~}/.gemini/settings.json
    mcp: ${GEMINI_CLI_HOME:-~}/.gemini/settings.json
    skills: ${GEMINI_CLI_HOME:-~}/.agents/skills
  project: {hooks: .gemini/settings.json, mcp: .gemini/settings.json, skills: .agents/skills}
  transcripts: ["${GEMINI_CLI_HOME:-~}/.gemini/tmp/*/chats/**/*"]
  hook: {timeout: 10000} # Milliseconds.
  passes_variables: in_one # It hides some from MCP servers, and in GitHub Actions nearly all, from hooks too.
  unattended:
    step: For `gemini -p` to use our tools, run `{setup} --allow-tools`, which trusts the server.
    server: {trust: true}
  project_step: Trust the folder when Gemini CLI asks.
  events:
    BeforeAgent: {means: prompt}
    AfterTool:
      {means: success, matcher: run_shell_command|write_file|replace|invoke_agent|.*bhived_write_.*, earlier_matcher: run_shell_command}
    # As `auto` it comes before every model call, compressed or not.
    PreCompress: {means: restart, matcher: manual, takes_text: false}
    SessionStart: {means: start, since: 2}
    AfterAgent: {means: end, takes_text: false, since: 2}
  input:
    conversation: [session_id, agent_id]
    output: [tool_response.llmContent]
    exit_code_in_output: '(?m)^Exit Code: (-?\d+)$(?=\n(Signal|Background PIDs|Process Group PGID): |\n</untrusted_|\Z)'
    failed: [tool_response.error]
    failed_in_output: '(?m)^Signal: \w+\n(Background PIDs|Process Group PGID): '
    added_to_output: '(?m)^</?untrusted_context>$|^Output: (\(empty\)$)?|^(Process Group PGID|Background PIDs): .*'
    unfinished: [tool_input.is_background]
    unfinished_in_output: (?m)^Command (was (automatically )?cancelled|moved to background|rejected)
    edit: {tools: write_file|replace}
    last_words: [prompt_response]
    added_to_prompt: (?s)<hook_context>.*?(</hook_context>|\Z)|\n--- Content from referenced files ---.*
  notice: systemMessage
  escapes_tags: true
  own_tags: (hook|untrusted|session)_context

copilot:
  title: Copilot CLI
  programs: [copilot]
  folder: ${COPILOT_HOME:-~/.copilot}
  user:
    hooks: ${COPILOT_HOME:-~/.copilot}/hooks/bhived.json
    mcp: ${COPILOT_HOME:-~/.copilot}/mcp-config.json
    skills: ~/.agents/skills
  project: {hooks: .github/hooks/bhived.json, mcp: .mcp.json, skills: .agents/skills}
  transcripts: ["${COPILOT_HOME:-~/.copilot}/session-state/*/events.jsonl"]
  flat_hooks: true
  event_as_argument: true
  hook: {timeoutSec: 10}
  server: {type: stdio, tools: ["*"]}
  unattended: {step: "For `copilot -p` to use our tools, start it with --allow-tool=bhived."}
  project_step: Trust the folder when Copilot asks.
  events:
    userPromptSubmitted: {means: prompt}
    postToolUse:
      means: command
      matcher: (read_)?(bash|powershell)|create|edit|apply_patch|str_replace_editor|.*bhived_write_.*
      earlier_matcher: bash|powershell
    postToolUseFailure: {means: failure, matcher: bash|powershell}
    preCompact: {means: restart, takes_text: false}
    sessionStart: {means: start, since: 2}
    subagentStart: {means: start, since: 2}
    notification: {means: command, takes_text: false, since: 2} # Of a slow command's end. Text would start a turn.
    agentStop: {means: end, takes_text: false, since: 2}
  input:
    conversation: [agent]
    subagent: [parentAgentId]
    tool: toolName
    command: toolArgs.command
    output: [toolResult.textResultForLlm, error]
    exit_code_in_output: '<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*\Z'
    unfinished_in_output: <command (with shellId|started in)\b[^<]*>\s*\Z
    edit:
      tools: create|edit|apply_patch|str_replace_editor
      arguments: toolArgs
      path: path
      removed: old_str
      added: new_str
      whole: file_text
      patch: [toolArgs.input, toolArgs.patch, toolArgs]
  reply: additionalContext
  notice: progress
  own_tags: system_(reminder|notifications?)|current_datetime
