(package_header (identifier) @namespace)
(import_header) @import

(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name @flag.static) @definition.class
(companion_object (type_identifier)? @name) @definition.class @flag.hidden
(object_literal) @definition.class
(enum_entry (class_body) @definition.class)
(type_alias (type_identifier) @name (_) @type .) @definition.type
(delegation_specifier
  [(user_type) @reference.inherits (constructor_invocation (user_type) @reference.inherits) (explicit_delegation . (user_type) @reference.inherits)])
(type_parameter (type_identifier) @name) @definition.typeParameter @detail

(function_declaration (simple_identifier) @name . (function_value_parameters)) @definition.function @detail
(secondary_constructor "constructor" @name @flag.constructor) @definition.function
[(anonymous_function) (function_type) (lambda_literal)] @definition.function @detail

(parameter . (simple_identifier) @name (_) @type .) @definition.parameter
(function_value_parameters (parameter . (simple_identifier) @name) @definition.parameter . "=" @flag.optional . (string_literal)? @value)
(function_value_parameters
  (parameter_modifiers (parameter_modifier "vararg" @flag.rest)) . (parameter . (simple_identifier) @name) @definition.parameter)
(function_type_parameters [(user_type) (nullable_type)] @type @definition.parameter)
(lambda_parameters (variable_declaration . (simple_identifier) @name) @definition.parameter @detail)
(lambda_parameters (multi_variable_declaration) @definition.parameter)

(class_parameter (simple_identifier) @name . [(user_type) (nullable_type) (function_type) (parenthesized_type) (type_modifiers)]) @definition.field @detail
(enum_entry (simple_identifier) @name @flag.static) @definition.field
(property_declaration (variable_declaration . (simple_identifier) @name)) @definition.variable @detail
; A getter on its own line is not inside its property.
((property_declaration (variable_declaration . (simple_identifier) @name)) @definition.variable . (getter) @end @detail)
(when_subject (variable_declaration . (simple_identifier) @name) (_) @value .) @definition.variable
(multi_variable_declaration (variable_declaration . (simple_identifier) @name) @definition.variable @detail)
(for_statement (variable_declaration . (simple_identifier) @name) @definition.variable @detail . (_) @element)
(setter (parameter_with_optional_type (simple_identifier) @name) @definition.variable)
(catch_block (simple_identifier) @name @definition.variable . (_) @type)
[(anonymous_initializer) (getter) (setter) (for_statement) (try_expression) (catch_block) (when_expression) (when_entry)] @scope
(control_structure_body "{") @scope

; A smart cast declares the name again, with the narrower type.
(if_expression . [(check_expression) (conjunction_expression)] . (control_structure_body) @end) @scope
(if_expression . [
  (check_expression . (simple_identifier) @name "is" (_) @type) @definition.variable
  (conjunction_expression (check_expression . (simple_identifier) @name "is" (_) @type) @definition.variable)
] . (control_structure_body))
(when_expression
  (when_subject . [(simple_identifier) @name (variable_declaration . (simple_identifier) @name)])
  (when_entry . (when_condition (type_test "is" (_) @type)) @definition.variable . (control_structure_body)))

(call_expression . [(simple_identifier) (navigation_expression) (prefix_expression)] @callee (call_suffix) @arguments) @call
(infix_expression . (_) @receiver . (simple_identifier) @name . (_) .) @call
(annotation [(user_type) @callee (constructor_invocation (user_type) @callee (value_arguments) @arguments)]) @decorator
(callable_reference (simple_identifier)) @reference.value
(navigation_expression (navigation_suffix "::" (simple_identifier))) @reference.value
(user_type) @reference.type
(callable_reference . (type_identifier) @reference.type)
(function_type . (type_identifier) @reference.type)

(class_declaration (modifiers (visibility_modifier "private" @flag.private)))
(object_declaration (modifiers (visibility_modifier "private" @flag.private)))
