# frozen_string_literal: true

module Flecs
  # The conversions that run Ruby code, which the native half never does.
  module Coerce
    class << self
      def id(object)
        id = object.to_i if object.respond_to?(:to_i)
        return id if id.is_a?(Integer)

        raise TypeError, "expected an id, or an object whose to_i gives one, not #{object.class}"
      end

      def path(object)
        text(object.respond_to?(:to_path) ? object.to_path : object)
      end

      # What can't be converted is left for the native half to refuse, as it knows the member.
      def text(object)
        return object unless object.is_a?(String) && object.respond_to?(:encode)

        begin
          object.encode("UTF-8")
        rescue EncodingError
          object
        end
      end

      # A copy of a value with its ids and texts converted. An outline is shaped like the type, with
      # :id, :text or nil for each scalar.
      def value(object, outline)
        case outline
        when :id then object.respond_to?(:to_i) ? object.to_i : object
        when :text then text(object)
        when Array then elements(object, outline[0])
        when Hash then members(object, outline)
        else object
        end
      end

      private

      def elements(array, outline)
        array.is_a?(Array) ? array.map { |element| value(element, outline) } : array
      end

      def members(hash, outline)
        return hash unless hash.is_a?(Hash)

        copy = {}
        hash.each { |key, member| copy[text(key)] = value(member, outline[text(key.to_s)]) }
        copy
      end
    end
  end
end
