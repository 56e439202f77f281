(class_definition name: (_) @name) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @reference.inherits))
(function_definition name: (_) @name return_type: (_)? @type) @definition.function
(lambda) @definition.function

(parameters (identifier) @name @definition.parameter)
(lambda_parameters (identifier) @name @definition.parameter)
(default_parameter name: (identifier) @name) @definition.parameter
(typed_parameter . (identifier) @name type: (_) @type) @definition.parameter
(typed_default_parameter name: (_) @name type: (_) @type) @definition.parameter

(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable
(assignment
  left: (attribute object: (identifier) @_self attribute: (_) @name) @flag.assigned
  type: (_)? @type
  right: (_)? @value
  (#eq? @_self "self")) @definition.field
(pattern_list (identifier) @name @definition.variable)
(for_statement left: (pattern_list (identifier) @name @detail @definition.variable))
(tuple_pattern (identifier) @name @definition.variable)
(named_expression name: (_) @name value: (_) @value) @definition.variable
(for_statement left: (identifier) @name @definition.variable right: (_) @element)
(for_in_clause left: (identifier) @name @definition.variable right: (_) @element)
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @name @definition.variable))
(return_statement (_) @return)

(import_statement) @import
(import_from_statement) @import

(call function: (_) @callee arguments: (_) @arguments) @call
(decorator [(identifier) (attribute)] @callee) @decorator
(decorator (call function: (_) @callee arguments: (_) @arguments)) @decorator
(keyword_argument value: [(identifier) (attribute)] @reference.value)
(argument_list [(identifier) (attribute)] @reference.value)
(type) @reference.type
