# The coding agents that `bhived setup` connects: where their files are, and how their hooks speak.
# generator/hosts.py explains each key. Run `make generate` after an edit.

claude:
  title: Claude Code
  programs: [claude]
  folder: ${CLAUDE_CONFIG_DIR:-~/.claude}
  user:
    hooks: ${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json
    mcp: ${CLAUDE_CONFIG_DIR:-~}/.claude.json
    skills: ${CLAUDE_CONFIG_DIR:-~/.claude}/skills
  project: {hooks: .claude/settings.json, mcp: .mcp.json, skills: .claude/skills}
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
    PostToolUse: {means: success, matcher: Bash|PowerShell}
    PostToolUseFailure: {means: failure, matcher: Bash|PowerShell}
    SessionStart: {means: reset, matcher: compact|clear}
  input:
    conversation: [session_id, agent_id] # A subagent has a conversation of its own.
    output: [tool_response.stdout, tool_response.stderr, error]
    unfinished: [is_interrupt, tool_response.interrupted, tool_response.backgroundTaskId]
    added_to_prompt: (?s)\A\s*<(task-notification|teammate-message)\b.*|<(system-reminder|ide_\w+)>.*?(</\2>|\Z)
  wrapper_tag: system-reminder

codex:
  title: Codex
  programs: [codex]
  folder: ${CODEX_HOME:-~/.codex}
  user:
    hooks: ${CODEX_HOME:-~/.codex}/hooks.json
    mcp: ${CODEX_HOME:-~/.codex}/config.toml
    skills: ~/.agents/skills
  project: {hooks: .codex/hooks.json, mcp: .codex/config.toml, skills: .agents/skills}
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
    PostToolUse: {means: command, matcher: Bash}
    SessionStart: {means: reset, matcher: compact|clear}
  input:
    conversation: [session_id, agent_id]
    output: [tool_response]
    exit_code_in_transcript: true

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
    beforeSubmitPrompt: {means: prompt}
    postToolUse: {means: success, matcher: Shell}
    postToolUseFailure: {means: failure, matcher: Shell}
    preCompact: {means: reset}
  input:
    conversation: [conversation_id]
    output: [tool_output.output, tool_output.stdout, tool_output.stderr, error_message]
    exit_code: tool_output.exitCode
    unfinished: [is_interrupt]
  reply: additional_context

gemini:
  title: Gemini CLI
  programs: [gemini]
  folder: ${GEMINI_CLI_HOME:-~}/.gemini
  user:
    hooks: ${GEMINI_CLI_HOME:-~}/.gemini/settings.json
    mcp: ${GEMINI_CLI_HOME:-~}/.gemini/settings.json
    skills: ${GEMINI_CLI_HOME:-~}/.agents/skills
  project: {hooks: .gemini/settings.json, mcp: .gemini/settings.json, skills: .agents/skills}
  hook: {timeout: 10000} # Milliseconds.
  passes_variables: in_one # It hides some from MCP servers, and in GitHub Actions nearly all, from hooks too.
  unattended:
    step: For `gemini -p` to use our tools, run `{setup} --allow-tools`, which trusts the server.
    server: {trust: true}
  project_step: Trust the folder when Gemini CLI asks.
  events:
    BeforeAgent: {means: prompt}
    AfterTool: {means: success, matcher: run_shell_command}
    PreCompress: {means: reset, matcher: manual} # As `auto` it comes before every model call, compressed or not.
  input:
    conversation: [session_id]
    output: [tool_response.llmContent]
    exit_code_in_output: '(?m)^Exit Code: (-?\d+)$'
    added_to_output: '(?m)^</?untrusted_context>$|^Output: |^Process Group PGID: .*'
    unfinished: [tool_input.is_background]
    unfinished_in_output: (?m)^Command (was (automatically )?cancelled|moved to background|rejected)
    added_to_prompt: (?s)<hook_context>.*?(</hook_context>|\Z)|\n--- Content from referenced files ---.*
  escapes_tags: true

copilot:
  title: Copilot CLI
  programs: [copilot]
  folder: ${COPILOT_HOME:-~/.copilot}
  user:
    hooks: ${COPILOT_HOME:-~/.copilot}/hooks/bhived.json
    mcp: ${COPILOT_HOME:-~/.copilot}/mcp-config.json
    skills: ~/.agents/skills
  project: {hooks: .github/hooks/bhived.json, mcp: .mcp.json, skills: .agents/skills}
  flat_hooks: true
  event_as_argument: true
  hook: {timeoutSec: 10}
  server: {type: stdio, tools: ["*"]}
  unattended: {step: "For `copilot -p` to use our tools, start it with --allow-tool=bhived."}
  project_step: Trust the folder when Copilot asks.
  events:
    userPromptSubmitted: {means: prompt}
    postToolUse: {means: command, matcher: bash|powershell}
    postToolUseFailure: {means: failure, matcher: bash|powershell}
    preCompact: {means: reset}
  input:
    conversation: [sessionId]
    tool: toolName
    command: toolArgs.command
    output: [toolResult.textResultForLlm, error]
    exit_code_in_output: '<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*\Z'
    unfinished_in_output: <command (with shellId|started in)\b[^<]*>\s*\Z
  reply: additionalContext
